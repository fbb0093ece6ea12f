// Package mint makes the signatures and random ids that the personas hand out.
package mint

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
)

// MAC returns the HMAC-SHA256 of a message.
func MAC(key, message []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(message)
	return mac.Sum(nil)
}

// Random returns n random bytes.
func Random(n int) []byte {
	b := make([]byte, n)
	rand.Read(b)
	return b
}

// Alphanumerics are 52 letters and then the digits.
const Alphanumerics = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

// Spell turns each byte into a letter or digit, in place.
func Spell(b []byte) string {
	for i := range b {
		b[i] = Alphanumerics[int(b[i])%len(Alphanumerics)]
	}
	return string(b)
}
