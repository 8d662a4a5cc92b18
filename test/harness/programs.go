package harness

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
)

// Path returns the absolute path of a file of the repository, such as "deploy/crd/foresail.dev_predictivescalers.yaml".
func Path(name string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", name)
}

// WriteFile puts content in a temporary file with the given name, and returns its path.
func WriteFile(t T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	Check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// Tool returns the path of a program that test/fetch.sh knows, such as "promtool"
// or "python" (which has pyarrow). It is fetched if the cache lacks it.
func Tool(t T, name string) string {
	t.Helper()
	return locate(name, func() string { return strings.TrimSpace(Run(t, Path("test/fetch.sh"), name)) })
}

// Binary returns the path of "foresail", "foresail-scaler" or "foresail-scheduler".
// It builds the program, unless FORESAIL_BIN names a folder that has it, as under `make e2e`.
func Binary(t T, name string) string {
	t.Helper()
	if built := os.Getenv("FORESAIL_BIN"); built != "" {
		return filepath.Join(built, name)
	}
	return locate(name, func() string {
		Run(t, "make", "-C", Path("."), "bin/"+name)
		return Path("bin/" + name)
	})
}

// Foresail runs the command line and returns its standard output. A non-zero exit fails the test.
func Foresail(t T, args ...string) string {
	t.Helper()
	return Run(t, Binary(t, "foresail"), args...)
}

var (
	locating sync.Mutex
	located  = map[string]string{}
)

func locate(name string, provide func() string) string {
	locating.Lock()
	defer locating.Unlock()
	if located[name] == "" {
		located[name] = provide()
	}
	return located[name]
}
