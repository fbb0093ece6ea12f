// Package access keeps the tokens and sessions that open the console and the feeds.
package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"time"

	"antlion/internal/store/db"
	"antlion/internal/text/lazyregexp"
)

// A Store holds tokens and sessions.
type Store struct{ db *db.DB }

// New returns those of a database.
func New(d *db.DB) *Store { return &Store{d} }

// A Role says what an [AccessToken] may do.
type Role string

// An admin reads and changes, a reader only reads, and a feed token opens only feeds.
const (
	RoleAdmin Role = "admin"
	RoleRead  Role = "read"
	RoleFeed  Role = "feed"
)

const (
	// accessTokenPrefix lets people and secret scanners recognise a token.
	accessTokenPrefix = "antlion_"
	// maxSessions bounds the browsers signed in with one token. The oldest gives way.
	maxSessions = 100
)

var accessTokenName = lazyregexp.New(`^[\pL\pN][\pL\pN._@-]{0,63}$`)

// An AccessToken lets an operator or a program in. Only its secret's hash is stored.
type AccessToken struct {
	Name    string    `json:"name"`
	Role    Role      `json:"role"`
	Created time.Time `json:"created"`
	id      int64
}

// A fast hash is enough, since each secret has 128 random bits.
func hashSecret(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// CreateToken returns the secret of a new token, which cannot be read again.
func (s *Store) CreateToken(ctx context.Context, name string, role Role) (string, error) {
	if !accessTokenName.MatchString(name) {
		return "", fmt.Errorf("invalid token name %q: want a letter or digit, then up to 63 of those or . _ @ -", name)
	}
	if role != RoleAdmin && role != RoleRead && role != RoleFeed {
		return "", fmt.Errorf("unknown role %q: want admin, read or feed", role)
	}
	secret := accessTokenPrefix + rand.Text()
	made, err := s.changeAccess(ctx, `INSERT OR IGNORE INTO access_tokens (name, role, hash, created)
		VALUES (?, ?, ?, unixepoch())`, name, role, hashSecret(secret))
	if err != nil {
		return "", err
	}
	if !made {
		return "", fmt.Errorf("there is already a token named %q: revoke it, or choose another name", name)
	}
	return secret, nil
}

// CreateFirstToken makes a token named admin and returns its secret. It
// returns "" if the folder has ever had a token.
func (s *Store) CreateFirstToken(ctx context.Context) (string, error) {
	secret := accessTokenPrefix + rand.Text()
	made, err := s.changeAccess(ctx, `
		INSERT INTO access_tokens (name, role, hash, created)
		SELECT 'admin', ?, ?, unixepoch() WHERE NOT EXISTS (SELECT 1 FROM access_tokens)`,
		RoleAdmin, hashSecret(secret))
	if !made {
		return "", err
	}
	return secret, nil
}

// RevokeToken ends a token and its sessions.
func (s *Store) RevokeToken(ctx context.Context, name string) error {
	revoked, err := s.changeAccess(ctx, `UPDATE access_tokens SET hash = NULL WHERE name = ? AND hash IS NOT NULL`,
		name)
	if err == nil && !revoked {
		return fmt.Errorf("there is no token named %q: see \"antlion token list\"", name)
	}
	return err
}

// Tokens lists the tokens in force, oldest first.
func (s *Store) Tokens(ctx context.Context) ([]AccessToken, error) {
	return s.accessTokensWhere(ctx, `true`)
}

// Token returns the token that has this secret, or [db.ErrNotFound].
func (s *Store) Token(ctx context.Context, secret string) (AccessToken, error) {
	return firstAccessToken(s.accessTokensWhere(ctx, `hash = ?`, hashSecret(secret)))
}

// StartSession signs a browser in with a token, and returns the secret for its cookie.
func (s *Store) StartSession(ctx context.Context, token AccessToken, expires time.Time) (string, error) {
	secret := rand.Text()
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		err := tx.Exec(`
			DELETE FROM access_sessions WHERE expires <= unixepoch()
				OR id IN (SELECT id FROM access_sessions WHERE token = ? ORDER BY id DESC LIMIT -1 OFFSET ?)`,
			token.id, maxSessions-1)
		if err == nil {
			err = tx.Exec(`INSERT INTO access_sessions (hash, token, expires) VALUES (?, ?, ?)`,
				hashSecret(secret), token.id, expires.Unix())
		}
		return err
	})
	if err != nil {
		return "", fmt.Errorf("start a session: %w", err)
	}
	return secret, nil
}

// SessionToken returns the token behind a session, or [db.ErrNotFound] if either has ended.
func (s *Store) SessionToken(ctx context.Context, secret string) (AccessToken, error) {
	return firstAccessToken(s.accessTokensWhere(ctx,
		`id = (SELECT token FROM access_sessions WHERE hash = ? AND expires > unixepoch())`, hashSecret(secret)))
}

// EndSession signs a browser out.
func (s *Store) EndSession(ctx context.Context, secret string) error {
	_, err := s.changeAccess(ctx, `DELETE FROM access_sessions WHERE hash = ?`, hashSecret(secret))
	return err
}

func (s *Store) changeAccess(ctx context.Context, statement string, args ...any) (changed bool, err error) {
	err = s.db.Write(ctx, func(tx *db.Tx) (err error) {
		changed, err = tx.Changes(statement, args...)
		return err
	})
	return changed && err == nil, db.Wrap(err, "change access")
}

func (s *Store) accessTokensWhere(
	ctx context.Context, condition string, args ...any,
) (tokens []AccessToken, err error) {
	err = s.db.Each(ctx, func(rows *sql.Rows) error {
		var t AccessToken
		var created int64
		err := rows.Scan(&t.id, &t.Name, &t.Role, &created)
		t.Created = time.Unix(created, 0).UTC()
		tokens = append(tokens, t)
		return err
	}, `SELECT id, name, role, created FROM access_tokens WHERE hash IS NOT NULL AND `+condition+`
		ORDER BY id`, args...)
	return tokens, err
}

func firstAccessToken(tokens []AccessToken, err error) (AccessToken, error) {
	if err != nil {
		return AccessToken{}, err
	}
	if len(tokens) == 0 {
		return AccessToken{}, db.ErrNotFound
	}
	return tokens[0], nil
}
