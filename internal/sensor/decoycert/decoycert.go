// Package decoycert makes the certificate of decoy ports whose operator gives
// none. It is shaped like one from "openssl req -x509".
package decoycert

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha1" //nolint:gosec // RFC 5280's key identifier
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// File holds the certificate and its key, in the data folder.
const File = "decoy-tls.pem"

const (
	keyBits = 2048
	day     = 24 * time.Hour
)

// Name returns the host name in an install's certificate.
func Name(secret []byte) string {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte("decoy certificate"))
	drawn := mac.Sum(nil)
	pick := func(i int, choices ...string) string { return choices[int(drawn[i])%len(choices)] }
	return pick(0, "ai", "llm", "ml", "api", "gpu", "app", "gateway", "inference", "srv", "vm", "node", "genai") +
		pick(1, "-", "-", "-dev-", "-prod-", "-stg-", "-test-") +
		hex.EncodeToString(drawn[8:])[:6+drawn[2]%5] +
		pick(3, "", ".internal", ".local", ".lan", ".localdomain", ".corp")
}

// Load returns the certificate in dir, after making it if there is none.
func Load(dir string, secret []byte) (*tls.Certificate, error) {
	path := filepath.Join(dir, File)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if text, err = generate(Name(secret)); err == nil {
			err = save(path, text)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("prepare the decoys' certificate: %w", err)
	}
	pair, err := tls.X509KeyPair(text, text)
	if err != nil {
		return nil, fmt.Errorf("load the decoys' certificate %s (%w): delete it to get a new one", path, err)
	}
	return &pair, nil
}

// save never leaves half a file under the final name.
func save(path string, text []byte) error {
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func generate(name string) ([]byte, error) {
	key, err := rsa.GenerateKey(rand.Reader, keyBits)
	if err != nil {
		return nil, err
	}
	// OpenSSL writes a name as UTF8String, where crypto/x509 would choose PrintableString.
	subject, err := asn1.Marshal(pkix.RDNSequence{{{
		Type: asn1.ObjectIdentifier{2, 5, 4, 3}, Value: asn1.RawValue{Tag: asn1.TagUTF8String, Bytes: []byte(name)},
	}}})
	if err != nil {
		return nil, err
	}
	// A certificate made in the minute that its ports opened would stand out.
	made := time.Now().Add(-7*day - mathrand.N(180*day)).Truncate(time.Second) //nolint:gosec // it is public
	template := &x509.Certificate{
		RawSubject: subject, NotBefore: made, NotAfter: made.Add(3650 * day), ExtraExtensions: extensions(&key.PublicKey),
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		return nil, err
	}
	return slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}),
		pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}),
	), nil
}

// extensions are OpenSSL's defaults in its order, which is not that of crypto/x509.
func extensions(key *rsa.PublicKey) []pkix.Extension {
	id := sha1.Sum(x509.MarshalPKCS1PublicKey(key)) //nolint:gosec // see the import
	return []pkix.Extension{
		{Id: asn1.ObjectIdentifier{2, 5, 29, 14}, Value: append([]byte{0x04, sha1.Size}, id[:]...)},                      // subject key
		{Id: asn1.ObjectIdentifier{2, 5, 29, 35}, Value: append([]byte{0x30, sha1.Size + 2, 0x80, sha1.Size}, id[:]...)}, // authority key
		{Id: asn1.ObjectIdentifier{2, 5, 29, 19}, Critical: true, Value: []byte{0x30, 0x03, 0x01, 0x01, 0xff}},           // CA:TRUE
	}
}
