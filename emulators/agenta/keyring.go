package agenta

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/subtle"
	"encoding/binary"

	"antlion/emulators/internal/mint"

	"github.com/google/uuid"
)

// A keyring derives ids and signatures from the install's secret, so that
// tokens need no storage and outlive a restart.
type keyring struct{ secret []byte }

// derive returns n bytes that only this install can compute.
func (k keyring) derive(n int, purpose, input string) []byte {
	sum := mint.MAC(k.secret, []byte("agenta "+purpose+"\x00"+input))
	if n <= sha256.Size {
		return sum[:n]
	}
	return sha3.SumSHAKE128(sum, n)
}

// userID gives an address its SuperTokens id, which looks like a random UUID.
func (k keyring) userID(email string) uuid.UUID {
	id := uuid.UUID(k.derive(16, "user", email))
	id[6] = id[6]&0x0F | 0x40
	id[8] = id[8]&0x3F | 0x80
	return id
}

// number returns a number below limit that is fixed for the install.
func (k keyring) number(purpose string, limit uint64) uint64 {
	return binary.BigEndian.Uint64(k.derive(8, purpose, "")) % limit
}

// seal hides a user's id in size random-looking bytes that cannot be forged.
func (k keyring) seal(purpose, nonce string, user uuid.UUID, size int) []byte {
	hidden := k.derive(len(user), purpose+" mask", nonce)
	subtle.XORBytes(hidden, hidden, user[:])
	return append(hidden, k.derive(size-len(user), purpose, string(user[:])+nonce)...)
}

// open undoes seal.
func (k keyring) open(purpose, nonce string, sealed []byte, size int) (user uuid.UUID, ok bool) {
	subtle.XORBytes(user[:], sealed, k.derive(len(user), purpose+" mask", nonce))
	return user, hmac.Equal(sealed, k.seal(purpose, nonce, user, size))
}
