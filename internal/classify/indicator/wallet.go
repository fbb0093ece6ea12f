package indicator

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"math/big"
	"strings"

	"golang.org/x/crypto/sha3"
	"golang.org/x/crypto/ssh"
)

const (
	base58Digits = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
	bech32Digits = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"
	checksumSize = 4
)

func walletType(s string) Type {
	switch {
	case isMonero(s):
		return Monero
	case isEthereum(s):
		return Ethereum
	case isLegacyBitcoin(s) || isSegwit(s):
		return Bitcoin
	}
	return None
}

// isMonero checks a standard, integrated or sub-address. Monero encodes
// base 58 in blocks of eight bytes, and both lengths end in a block of five.
func isMonero(s string) bool {
	if len(s) != 95 && len(s) != 106 || s[0] != '4' && s[0] != '8' {
		return false
	}
	var raw []byte
	for ; len(s) > 11; s = s[11:] {
		raw = append(raw, base58(s[:11], 8)...)
	}
	raw = append(raw, base58(s, 5)...)
	return len(raw) > checksumSize && bytes.HasSuffix(raw, keccak(raw[:len(raw)-checksumSize])[:checksumSize])
}

func isLegacyBitcoin(s string) bool {
	if len(s) < 26 || len(s) > 35 || s[0] != '1' && s[0] != '3' {
		return false
	}
	raw := base58(s, 25)
	if raw == nil {
		return false
	}
	once := sha256.Sum256(raw[:len(raw)-checksumSize])
	twice := sha256.Sum256(once[:])
	return bytes.HasSuffix(raw, twice[:checksumSize])
}

// isSegwit checks the bech32 (BIP 173) or bech32m (BIP 350) checksum.
func isSegwit(s string) bool {
	if len(s) != 42 && len(s) != 62 || !strings.EqualFold(s[:3], "bc1") {
		return false
	}
	values := []int{3, 3, 0, 2, 3} // "bc", expanded
	for _, r := range strings.ToLower(s[3:]) {
		digit := strings.IndexRune(bech32Digits, r)
		if digit < 0 {
			return false
		}
		values = append(values, digit)
	}
	sum := 1
	for _, value := range values {
		top := sum >> 25
		sum = sum&0x1ffffff<<5 ^ value
		for i, generator := range [...]int{0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd, 0x2a1462b3} {
			sum ^= generator * (top >> i & 1)
		}
	}
	return sum == 1 || sum == 0x2bc830a3
}

// isEthereum checks the EIP-55 checksum, which only a mixed-case address carries.
func isEthereum(s string) bool {
	digits, ok := strings.CutPrefix(s, "0x")
	if !ok || len(digits) != 40 || !only(digits, isHex) {
		return false
	}
	lower := strings.ToLower(digits)
	if digits == lower || digits == strings.ToUpper(digits) {
		return true
	}
	hash := hex.EncodeToString(keccak([]byte(lower)))
	for i, r := range digits {
		if isLetter(r) && (r < 'a') != (hash[i] >= '8') {
			return false
		}
	}
	return true
}

// base58 decodes s into exactly size bytes, or returns nil.
func base58(s string, size int) []byte {
	n, base := new(big.Int), big.NewInt(58)
	for _, r := range s {
		digit := strings.IndexRune(base58Digits, r)
		if digit < 0 {
			return nil
		}
		n.Mul(n, base).Add(n, big.NewInt(int64(digit)))
	}
	if n.BitLen() > 8*size {
		return nil
	}
	return n.FillBytes(make([]byte, size))
}

func keccak(data []byte) []byte {
	hash := sha3.NewLegacyKeccak256()
	hash.Write(data)
	return hash.Sum(nil)
}

func isSSHKey(s string) bool {
	algorithm, rest, _ := strings.Cut(s, " ")
	if !strings.HasPrefix(rest, "AAAA") {
		return false
	}
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(s))
	return err == nil && key.Type() == algorithm
}
