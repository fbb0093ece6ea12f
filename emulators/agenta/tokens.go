package agenta

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"antlion/emulators/internal/mint"

	"github.com/google/uuid"
)

const (
	accessLifetime   = time.Hour
	rsaSignatureSize = 256
	sealedRefresh    = 165
)

// claims are those of a SuperTokens access token.
type claims struct {
	IssuedAt          int64     `json:"iat"`
	Expires           int64     `json:"exp"`
	Subject           uuid.UUID `json:"sub"`
	Tenant            string    `json:"tId"`
	RecipeSubject     uuid.UUID `json:"rsub"`
	SessionHandle     uuid.UUID `json:"sessionHandle"`
	RefreshHash       string    `json:"refreshTokenHash1"`
	ParentRefreshHash *string   `json:"parentRefreshTokenHash1"`
	AntiCSRF          *string   `json:"antiCsrfToken"`
	Issuer            string    `json:"iss"`
}

// tokens are what a client gets for a session.
type tokens struct{ access, refresh, front string }

// A session lasts from sign-in to sign-out, through any number of tokens.
type session struct{ user, handle uuid.UUID }

func (k keyring) issue(s session, issuer string, now time.Time) (tokens, error) {
	user, salt := s.user, mint.Random(len(s.handle))
	nonce := hex.EncodeToString(append(k.seal("session", string(salt), s.handle, len(s.handle)), salt...))
	refresh := base64.StdEncoding.EncodeToString(k.seal("refresh token", nonce, user, sealedRefresh)) + "." + nonce + ".V2"
	expires := now.Add(accessLifetime).Unix()
	payload, err := json.Marshal(claims{
		IssuedAt: now.Unix(), Expires: expires, Subject: user, Tenant: "public", RecipeSubject: user,
		SessionHandle: s.handle, RefreshHash: fmt.Sprintf("%x", sha256.Sum256([]byte(refresh))), Issuer: issuer,
	})
	if err != nil {
		return tokens{}, err
	}
	signed := k.tokenHeader() + "." + base64.RawURLEncoding.EncodeToString(payload)
	front := fmt.Appendf(nil, `{"ate":%d,"uid":"%s","up":%s}`, expires*1000, user, payload)
	return tokens{signed + "." + k.signature(signed), refresh, base64.StdEncoding.EncodeToString(front)}, nil
}

// keyID names the signing key by the time it was made: here, in the half year after this version's release.
func (k keyring) keyID() string {
	const released, halfYear = 1748952000_000, 182 * 24 * 3600_000
	return fmt.Sprintf("d-%d", released+k.number("key id", halfYear))
}

// modulus looks like that of the signing key: full length, and odd.
func (k keyring) modulus() string {
	n := k.derive(rsaSignatureSize, "modulus", "")
	n[0] |= 0x80
	n[len(n)-1] |= 1
	return base64.RawURLEncoding.EncodeToString(n)
}

func (k keyring) tokenHeader() string {
	header := fmt.Appendf(nil, `{"alg":"RS256","kid":"%s","typ":"JWT","version":"5"}`, k.keyID())
	return base64.RawURLEncoding.EncodeToString(header)
}

// signature has the size of an RS256 signature but is a keyed hash. Unless it is
// verified the two look alike, and real RSA would let every sign-in cost the
// sensor a millisecond.
func (k keyring) signature(signed string) string {
	return base64.RawURLEncoding.EncodeToString(k.derive(rsaSignatureSize, "access token", signed))
}

// accessSession returns the session of an access token, if it is genuine and current.
func (k keyring) accessSession(token string, now time.Time) (session, bool) {
	parts := strings.SplitN(token, ".", 3)
	if len(parts) != 3 || !hmac.Equal([]byte(parts[2]), []byte(k.signature(parts[0]+"."+parts[1]))) {
		return session{}, false
	}
	var c claims
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil || json.Unmarshal(payload, &c) != nil {
		return session{}, false
	}
	return session{c.Subject, c.SessionHandle}, now.Unix() < c.Expires
}

// refreshSession returns the session of a refresh token, if it is genuine.
func (k keyring) refreshSession(token string) (session, bool) {
	encoded, nonce, _ := strings.Cut(strings.TrimSuffix(token, ".V2"), ".")
	sealed, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return session{}, false
	}
	user, genuine := k.open("refresh token", nonce, sealed, sealedRefresh)
	salted, err := hex.DecodeString(nonce)
	if !genuine || err != nil {
		return session{}, false
	}
	handle, ok := k.open("session", string(salted[len(user):]), salted[:len(user)], len(user))
	return session{user, handle}, ok
}
