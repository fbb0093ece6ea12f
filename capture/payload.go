package capture

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// A Payload is a distinct piece of submitted code or a chat message.
type Payload struct {
	Hash     Hash
	Text     string // as submitted, so not always valid UTF-8
	Analysis Analysis
}

// A Hash is the SHA-256 that names a payload.
type Hash [sha256.Size]byte

// HashOf returns the name of the payload with this text.
func HashOf(text string) Hash { return sha256.Sum256([]byte(text)) }

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// MarshalText writes the hash in lower-case hexadecimal.
func (h Hash) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// UnmarshalText reads a hash in hexadecimal.
func (h *Hash) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(h)) {
		return fmt.Errorf("a SHA-256 has %d hexadecimal digits, not %d", hex.EncodedLen(len(h)), len(text))
	}
	_, err := hex.Decode(h[:], text)
	return err
}
