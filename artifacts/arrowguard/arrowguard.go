// Package arrowguard checks the sizes that Arrow data claims. Arrow's reader
// allocates whatever it is told, and running out of memory cannot be recovered
// from. Like that reader, the checks panic on data that is malformed.
package arrowguard

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/apache/arrow/go/v15/arrow/memory"
	flatbuffers "github.com/google/flatbuffers/go"
)

// The positions of fields in Arrow's Schema.fbs, Message.fbs and File.fbs.
const (
	footerSchema                                  = 1
	messageKind, messageHeader, messageBodyLength = 1, 2, 3
	schemaFields, schemaMetadata                  = 1, 2
	fieldChildren, fieldMetadata                  = 5, 6
	schemaMessage                                 = 1

	continuation  = "\xff\xff\xff\xff"
	maxFieldDepth = 32
)

// ErrCutShort means that the data ends before it should.
var ErrCutShort = errors.New("it is cut short")

// Limits is what data may claim, and the errors for more.
type Limits struct {
	Bytes, Columns           int // of all buffers together, and of the schema
	TooLarge, TooManyColumns error
}

// Allocator returns one for a single read. Once that has asked for Bytes in all it
// panics with TooLarge, as allocators have no other way to refuse.
func (l Limits) Allocator() memory.Allocator { return &limitedMemory{memory.NewGoAllocator(), l} }

type limitedMemory struct {
	memory.Allocator
	left Limits
}

func (m *limitedMemory) Allocate(size int) []byte { return m.Reallocate(size, nil) }

func (m *limitedMemory) Reallocate(size int, b []byte) []byte {
	if m.left.Bytes -= max(0, size-len(b)); m.left.Bytes < 0 {
		panic(m.left.TooLarge)
	}
	return m.Allocator.Reallocate(size, b)
}

// IsStream reports whether data starts as a stream does. It also knows those from
// before version 0.15, which start with a bare length.
func IsStream(data []byte) bool {
	if len(data) < 8 {
		return false
	}
	length, root := binary.LittleEndian.Uint32(data), binary.LittleEndian.Uint32(data[4:])
	return string(data[:4]) == continuation || length%4 == 0 && int(length) < len(data) && root > 0 && root < min(length, 256)
}

// CheckFile checks the schema of an IPC file.
func (l Limits) CheckFile(data []byte) error {
	rest, whole := bytes.CutSuffix(data[len("ARROW1"):], []byte("ARROW1"))
	if !whole {
		return ErrCutShort
	}
	end := len(rest) - 4
	footer := rootTable(rest[end-int(binary.LittleEndian.Uint32(rest[end:])) : end])
	return l.checkSchema(footer.child(footerSchema))
}

// CheckStream checks the schemas and the lengths of the messages of an IPC stream.
func (l Limits) CheckStream(data []byte) error {
	for len(data) > 0 {
		if data = bytes.TrimPrefix(data, []byte(continuation)); len(data) < 4 {
			return ErrCutShort
		}
		length := int64(binary.LittleEndian.Uint32(data))
		if data = data[4:]; length == 0 {
			return nil
		} else if length > int64(len(data)) {
			return ErrCutShort
		}
		message := rootTable(data[:length:length])
		if message.GetByteSlot(slot(messageKind), 0) == schemaMessage {
			if err := l.checkSchema(message.child(messageHeader)); err != nil {
				return err
			}
		}
		body := message.GetInt64Slot(slot(messageBodyLength), 0)
		if body < 0 || body > int64(len(data))-length {
			return ErrCutShort
		}
		data = data[length+body:]
	}
	return nil
}

func (l Limits) checkSchema(schema flatTable) error {
	left := 4 * l.Columns // fields and metadata, over all depths
	var check func(t flatTable, children, metadata, depth int) error
	check = func(t flatTable, children, metadata, depth int) error {
		count := t.length(children)
		if left -= count + t.length(metadata); left < 0 || count > l.Columns {
			return l.TooManyColumns
		}
		if depth > maxFieldDepth {
			return errors.New("its columns are nested too deeply")
		}
		for i := range count {
			if err := check(t.element(children, i), fieldChildren, fieldMetadata, depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	return check(schema, schemaFields, schemaMetadata, 0)
}

type flatTable struct{ flatbuffers.Table }

func slot(field int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*field) }

func rootTable(data []byte) flatTable {
	return flatTable{flatbuffers.Table{Bytes: data, Pos: flatbuffers.GetUOffsetT(data)}}
}

func (t flatTable) offset(field int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(slot(field)))
}

func (t flatTable) at(position flatbuffers.UOffsetT) flatTable {
	return flatTable{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(position)}}
}

func (t flatTable) child(field int) flatTable { return t.at(t.Pos + t.offset(field)) }

func (t flatTable) element(field, i int) flatTable {
	return t.at(t.Vector(t.offset(field)) + 4*flatbuffers.UOffsetT(i))
}

func (t flatTable) length(field int) int {
	if t.offset(field) == 0 {
		return 0
	}
	return t.VectorLen(t.offset(field))
}
