package driver

import (
	"crypto/tls"
	"crypto/x509"
)

// TLSOptions are for kinds that can speak TLS. They hold PEM text, so that no connector reads the server's files.
var TLSOptions = []Option{
	{Name: "tls_ca", Type: Text, Doc: "The certificates, as PEM text, that may sign the other end's. By default they are the system's."},
	{Name: "tls_cert", Type: Text, Doc: "A client certificate, as PEM text."},
	{Name: "tls_key", Type: Password, Doc: "That certificate's private key, as PEM text."},
}

// TLS gives the settings that TLSOptions ask for. If the connection is not to use TLS it gives nil, and refuses those options.
func (o Options) TLS(used bool) (*tls.Config, error) {
	if !used {
		for _, option := range TLSOptions {
			if o.Has(option.Name) {
				return nil, InvalidOption(option.Name, "does not apply to a connection without TLS")
			}
		}
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if o.Has("tls_ca") {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM([]byte(o.Text("tls_ca"))) {
			return nil, InvalidOption("tls_ca", "has no certificate").WithHint("Give the text of the PEM file, not its name.")
		}
	}
	if o.Has("tls_cert") || o.Has("tls_key") {
		pair, err := tls.X509KeyPair([]byte(o.Text("tls_cert")), []byte(o.Text("tls_key")))
		if err != nil {
			return nil, InvalidOption("tls_cert", "and tls_key must be a certificate and its key").WithHint("Give the text of the PEM files, not their names.")
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
