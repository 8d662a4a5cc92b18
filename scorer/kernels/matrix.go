package kernels

// Matrix is a view of float32 values: element (r, c) is Data[r*Stride+c*step].
type Matrix struct {
	Data       []float32
	Rows, Cols int
	Stride     int
	step       int
}

// cacheLine is in float32 values.
const cacheLine = 16

// NewMatrix returns zeros. Rows lie an odd number of cache lines apart, so
// that a column does not crowd into a few of the cache's sets.
func NewMatrix(rows, cols int) Matrix {
	stride := ((cols+cacheLine-1)/cacheLine | 1) * cacheLine
	return Matrix{make([]float32, rows*stride), rows, cols, stride, 1}
}

// View returns data as a matrix with no space between its rows.
func View(data []float32, rows, cols int) Matrix {
	return Matrix{data[:rows*cols], rows, cols, cols, 1}
}

// T returns the transpose, sharing storage. Only the left factor of a product may be one.
func (m Matrix) T() Matrix { return Matrix{m.Data, m.Cols, m.Rows, m.step, m.Stride} }

// Row returns row r.
func (m Matrix) Row(r int) []float32 { return m.Data[r*m.Stride:][:m.Cols] }

// RowRange returns rows [from, to), sharing storage.
func (m Matrix) RowRange(from, to int) Matrix {
	return Matrix{m.Data[from*m.Stride:], to - from, m.Cols, m.Stride, m.step}
}

// ColRange returns columns [from, to), sharing storage.
func (m Matrix) ColRange(from, to int) Matrix {
	return Matrix{m.Data[from*m.step:], m.Rows, to - from, m.Stride, m.step}
}

// Copy copies each row of from to the start of that row of to.
func Copy(to, from Matrix) {
	for r := range from.Rows {
		copy(to.Row(r), from.Row(r))
	}
}

// covers reports whether m has that shape and storage for it, which assembly cannot check.
func (m *Matrix) covers(rows, cols int) bool {
	return m.Rows == rows && m.Cols == cols && rows > 0 && cols > 0 &&
		(rows-1)*m.Stride+(cols-1)*m.step < len(m.Data)
}

// blocked reports whether m also has contiguous rows of whole blocks.
func (m *Matrix) blocked(rows, cols int) bool {
	return m.covers(rows, cols) && m.step == 1 && cols%Block == 0
}

// Mul sets c to a·b. The columns of b and c must be whole blocks.
func Mul(c, a, b Matrix) {
	checkProduct(&c, &a, &b)
	active.multiply(c, a, b, false)
}

// MulAdd adds a·b to c. The columns of b and c must be whole blocks.
func MulAdd(c, a, b Matrix) {
	checkProduct(&c, &a, &b)
	active.multiply(c, a, b, true)
}

func checkProduct(c, a, b *Matrix) {
	if !a.covers(c.Rows, b.Rows) || !b.blocked(a.Cols, c.Cols) || !c.blocked(a.Rows, b.Cols) {
		panic("kernels: the shapes of a product do not agree")
	}
}

// multiplyGo keeps eight sums in registers at a time.
func multiplyGo(c, a, b Matrix, add bool) {
	for r := range c.Rows {
		row := c.Row(r)
		if !add {
			clear(row)
		}
		for col := 0; col < len(row); col += 8 {
			s := (*[8]float32)(row[col:])
			s0, s1, s2, s3, s4, s5, s6, s7 := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
			for k := range a.Cols {
				x, y := a.Data[r*a.Stride+k*a.step], (*[8]float32)(b.Data[k*b.Stride+col:])
				s0, s1, s2, s3 = s0+x*y[0], s1+x*y[1], s2+x*y[2], s3+x*y[3]
				s4, s5, s6, s7 = s4+x*y[4], s5+x*y[5], s6+x*y[6], s7+x*y[7]
			}
			*s = [8]float32{s0, s1, s2, s3, s4, s5, s6, s7}
		}
	}
}
