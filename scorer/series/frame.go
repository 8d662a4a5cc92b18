package series

// Frame is several signals on one grid. Column 0 is the one to forecast; the
// others are there for models that can use them.
type Frame struct {
	Grid
	Signals []Signal
	Columns [][]float64
}

// Frame returns a frame that holds only s.
func (s Series) Frame(signal Signal) Frame {
	return Frame{s.Grid, []Signal{signal}, [][]float64{s.Values}}
}

// With returns the frame with s as a further column, cut or padded to fit.
// s must have the frame's step.
func (f Frame) With(signal Signal, s Series) Frame {
	column := make([]float64, f.Len())
	offset := s.Index(f.Start)
	for i := range column {
		column[i] = Missing()
		if j := i + offset; j >= 0 && j < len(s.Values) {
			column[i] = s.Values[j]
		}
	}
	n := len(f.Columns)
	return Frame{f.Grid, append(f.Signals[:n:n], signal), append(f.Columns[:n:n], column)}
}

// Len returns the number of steps.
func (f Frame) Len() int {
	if len(f.Columns) == 0 {
		return 0
	}
	return len(f.Columns[0])
}

// Column returns one of the signals.
func (f Frame) Column(c int) Series { return Series{f.Grid, f.Columns[c]} }

// Target returns column 0.
func (f Frame) Target() Series { return f.Column(0) }

// Slice returns steps [from, to), sharing their storage.
func (f Frame) Slice(from, to int) Frame {
	columns := make([][]float64, len(f.Columns))
	for c, column := range f.Columns {
		columns[c] = column[from:to:to]
	}
	return Frame{Grid{f.Time(from), f.Step}, f.Signals, columns}
}

// Row appends step i of every column to dst[:0].
func (f Frame) Row(i int, dst []float64) []float64 {
	dst = dst[:0]
	for _, column := range f.Columns {
		dst = append(dst, column[i])
	}
	return dst
}
