package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"strconv"
	"strings"
	"time"

	"aurora-sql/internal/connector/driver"
)

// Receivers check one of two schemes, so a request has both. That of Standard Webhooks also covers the request's ID and
// time, which stops a replay. GitHub's covers only the body.
const (
	idHeader            = "Webhook-Id"
	timeHeader          = "Webhook-Timestamp"
	signatureHeader     = "Webhook-Signature"
	bodySignatureHeader = "X-Hub-Signature-256"

	// encodedPrefix begins a secret of Standard Webhooks, whose key is in base64.
	encodedPrefix = "whsec_"
)

type signer struct {
	secret []byte // as it is written
	key    []byte // for Standard Webhooks
}

func newSigner(secret string) (_ *signer, err error) {
	s := &signer{secret: []byte(secret), key: []byte(secret)}
	if encoded, ok := strings.CutPrefix(secret, encodedPrefix); ok {
		if s.key, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=")); err != nil {
			return nil, driver.InvalidOption("secret", "must be in base64 after %s", encodedPrefix)
		}
	}
	if len(s.key) == 0 {
		return nil, driver.InvalidOption("secret", "cannot be empty")
	}
	return s, nil
}

func (s *signer) sign(headers http.Header, id string, now time.Time, body []byte) {
	timestamp := strconv.FormatInt(now.Unix(), 10)
	headers.Set(idHeader, id)
	headers.Set(timeHeader, timestamp)
	headers.Set(signatureHeader, "v1,"+base64.StdEncoding.EncodeToString(mac(s.key, id+"."+timestamp+".", body)))
	headers.Set(bodySignatureHeader, "sha256="+hex.EncodeToString(mac(s.secret, "", body)))
}

func mac(key []byte, prefix string, body []byte) []byte {
	hash := hmac.New(sha256.New, key)
	hash.Write([]byte(prefix))
	hash.Write(body)
	return hash.Sum(nil)
}
