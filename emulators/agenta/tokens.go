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

func (k keyring) issue(user uuid.UUID, issuer string, now time.Time) (tokens, error) {
	nonce := hex.EncodeToString(randomBytes(32))
	refresh := base64.StdEncoding.EncodeToString(k.seal("refresh token", nonce, user, sealedRefresh)) + "." + nonce + ".V2"
	expires := now.Add(accessLifetime).Unix()
	payload, err := json.Marshal(claims{
		IssuedAt: now.Unix(), Expires: expires, Subject: user, Tenant: "public", RecipeSubject: user,
		SessionHandle: uuid.New(), RefreshHash: fmt.Sprintf("%x", sha256.Sum256([]byte(refresh))), Issuer: issuer,
	})
	if err != nil {
		return tokens{}, err
	}
	signed := k.tokenHeader() + "." + base64.RawURLEncoding.EncodeToString(payload)
	front := fmt.Appendf(nil, `{"ate":%d,"uid":"%s","up":%s}`, expires*1000, user, payload)
	return tokens{signed + "." + k.signature(signed), refresh, base64.StdEncoding.EncodeToString(front)}, nil
}

// tokenHeader names a signing key by the time it was made: here, in the half
// year after this version's release.
func (k keyring) tokenHeader() string {
	const released, halfYear = 1748952000_000, 182 * 24 * 3600_000
	header := fmt.Appendf(nil, `{"alg":"RS256","kid":"d-%d","typ":"JWT","version":"5"}`, released+k.number("key id", halfYear))
	return base64.RawURLEncoding.EncodeToString(header)
}

// signature has the size of an RS256 signature but is a keyed hash. Without the
// public key the two look alike, and real RSA would let every sign-in cost the
// sensor a millisecond.
func (k keyring) signature(signed string) string {
	return base64.RawURLEncoding.EncodeToString(k.derive(rsaSignatureSize, "access token", signed))
}

// accessUser returns whose access token this is, if it is genuine and current.
func (k keyring) accessUser(token string, now time.Time) (uuid.UUID, bool) {
	parts := strings.SplitN(token, ".", 3)
	if len(parts) != 3 || !hmac.Equal([]byte(parts[2]), []byte(k.signature(parts[0]+"."+parts[1]))) {
		return uuid.Nil, false
	}
	var c claims
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil || json.Unmarshal(payload, &c) != nil {
		return uuid.Nil, false
	}
	return c.Subject, now.Unix() < c.Expires
}

// refreshUser returns whose refresh token this is, if it is genuine.
func (k keyring) refreshUser(token string) (uuid.UUID, bool) {
	encoded, nonce, _ := strings.Cut(strings.TrimSuffix(token, ".V2"), ".")
	sealed, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return uuid.Nil, false
	}
	return k.open("refresh token", nonce, sealed, sealedRefresh)
}
