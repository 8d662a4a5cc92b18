//go:build !amd64 || purego

package kernels

func accelerated() []instructions { return nil }
