package connect

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"

	_ "golang.org/x/crypto/x509roots/fallback" // the public authorities, for an image that has no file of them
)

// LoadTLS returns the settings of a client or a server from PEM files, or nil if none is named.
func LoadTLS(authorityFile, certFile, keyFile string) (*tls.Config, error) {
	if authorityFile == "" && certFile == "" && keyFile == "" {
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if authorityFile != "" {
		pem, err := os.ReadFile(authorityFile)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no PEM certificate", authorityFile)
		}
	}
	if certFile == "" && keyFile == "" {
		return config, nil
	}
	// Read at each handshake, so that a renewed certificate needs no restart.
	load := func() (*tls.Certificate, error) {
		pair, err := tls.LoadX509KeyPair(certFile, keyFile)
		if err != nil {
			return nil, fmt.Errorf("certificate %q with key %q: %w", certFile, keyFile, err)
		}
		return &pair, nil
	}
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return load() }
	config.GetCertificate = func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return load() }
	_, err := load()
	return config, err
}
