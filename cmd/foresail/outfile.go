package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// outFiles are a command's output files. They are opened before the work, so
// that a bad path costs no time, and replace what was there only when all are whole.
type outFiles struct {
	inputs []string // are never overwritten
	files  []outFile
}

type outFile struct {
	*bufio.Writer
	file *os.File
	path string // where file is moved to, or is, if that is a device or a pipe
}

// create returns nil if path is empty.
func (o *outFiles) create(path string) (io.Writer, error) {
	if path == "" {
		return nil, nil
	}
	file, target, err := o.open(path)
	if err != nil {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err
		}
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	out := outFile{bufio.NewWriter(file), file, target}
	o.files = append(o.files, out)
	return out, nil
}

func (o *outFiles) open(path string) (file *os.File, target string, err error) {
	if existing, err := os.Stat(path); err == nil {
		for _, input := range o.inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(info, existing) {
				return nil, "", errors.New("it is one of the inputs")
			}
		}
		if out, err := os.Stdout.Stat(); err == nil && out.Mode().IsRegular() && os.SameFile(out, existing) {
			return nil, "", errors.New("standard output goes there already")
		}
		if !existing.Mode().IsRegular() {
			file, err = os.OpenFile(path, os.O_WRONLY, 0)
			return file, path, err
		}
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return nil, "", err
		}
	}
	file, err = os.OpenFile(fmt.Sprintf("%s.%d.partial", path, os.Getpid()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		err = errors.New("it is named for two outputs")
	}
	return file, path, err
}

func (o *outFiles) commit() error {
	for _, out := range o.files {
		if err := cmp.Or(out.Flush(), out.file.Close()); err != nil {
			return err
		}
	}
	for _, out := range o.files {
		if out.file.Name() != out.path {
			if err := os.Rename(out.file.Name(), out.path); err != nil {
				return err
			}
		}
	}
	o.files = nil
	return nil
}

// discard removes what has not been committed.
func (o *outFiles) discard() {
	for _, out := range o.files {
		_ = out.file.Close()
		if out.file.Name() != out.path {
			_ = os.Remove(out.file.Name())
		}
	}
}
