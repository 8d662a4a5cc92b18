package files

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
)

// row is one record of delimited text. Its cells are trimmed, and the empty ones at its end are gone.
type row struct {
	line  int
	cells []string
}

func (r row) cell(i int) string {
	if i >= 0 && i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// rows yields the rows of text that are not empty. Each is valid until the next.
func rows(text []byte, separator rune) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		reader := csv.NewReader(bytes.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
		reader.LazyQuotes, reader.TrimLeadingSpace = true, separator != '\t'
		for {
			cells, err := reader.Read()
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(row{}, err)
				}
				return
			}
			line, _ := reader.FieldPos(0)
			if reader.InputOffset() == int64(len(text)) && strings.Count(cells[len(cells)-1], "\n") > 1 {
				yield(row{}, lineError{line, errors.New("a quote is opened here and never closed")})
				return
			}
			used := 0
			for i, cell := range cells {
				if cells[i] = strings.TrimSpace(cell); cells[i] != "" {
					used = i + 1
				}
			}
			if used > 0 && !yield(row{line, cells[:used]}, nil) {
				return
			}
		}
	}
}

// tidyLines, in place, ends the lines of Excel for Macintosh as others do, and
// blanks the spaces at each line's end, which would keep a quote from closing.
func tidyLines(text []byte) ([]byte, error) {
	tidy := text[:0]
	for line := 1; len(text) > 0; line++ {
		content, next := text, len(text)
		if end := bytes.IndexAny(text[:min(len(text), MaxLine+1)], "\r\n"); end >= 0 {
			if content, next = text[:end], end+1; bytes.HasPrefix(text[end:], []byte("\r\n")) {
				next++
			}
		}
		if len(content) > MaxLine {
			return nil, lineError{line, fmt.Errorf("the line is longer than the limit of %d MiB", MaxLine>>20)}
		}
		tidy, text = append(append(tidy, bytes.TrimRight(content, " ")...), '\n'), text[next:]
	}
	return tidy, nil
}
