// Package shared finds the public traces and files that some tests read. They
// belong to others, so they are not in the repository.
package shared

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Root returns FORESAIL_SHARED, or else the folder "shared" beside the checkout.
func Root() string {
	if root := os.Getenv("FORESAIL_SHARED"); root != "" {
		return root
	}
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..", "shared")
}

// Path returns where name is. If it is absent the test is skipped, or fails under CI=true.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	path := filepath.Join(Root(), name)
	if _, err := os.Stat(path); err != nil {
		stop := tb.Skipf
		if os.Getenv("CI") == "true" {
			stop = tb.Fatalf
		}
		stop("needs public data that is not in the repository (set FORESAIL_SHARED): %v", err)
	}
	return path
}
