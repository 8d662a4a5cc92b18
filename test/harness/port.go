package harness

import (
	"math/rand/v2"
	"net"
	"strconv"
)

// Port reserves a loopback TCP port until the test ends, so that a service can
// stop and come back on it. It lies below the range that the kernel gives to
// clients, and a UDP socket of the same number keeps other test processes off it.
func Port(t T) int {
	t.Helper()
	for range 1000 {
		port := 20000 + rand.N(12000)
		claim, err := net.ListenPacket("udp", loopback(port))
		if err != nil {
			continue
		}
		t.Cleanup(func() { _ = claim.Close() })
		if probe, err := net.Listen("tcp", loopback(port)); err == nil {
			Check(t, probe.Close())
			return port
		}
	}
	t.Fatalf("found no free port")
	return 0
}

// Address is Port as "127.0.0.1:port".
func Address(t T) string {
	t.Helper()
	return loopback(Port(t))
}

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }
