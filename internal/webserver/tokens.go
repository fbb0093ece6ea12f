package webserver

import (
	"errors"
	"net/http"
	"net/netip"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"antlion/capture"
	"antlion/internal/store/access"
	"antlion/storage"
)

// An address may offer WrongTokenBurst wrong tokens, then one each WrongTokenInterval.
const (
	WrongTokenBurst    = 10
	WrongTokenInterval = 6 * time.Second
)

// maxGuessers is how many such addresses are remembered.
const maxGuessers = 4096

// The ways in which a token is refused.
var (
	ErrWrongToken = errors.New("wrong token")
	ErrGuessing   = errors.New("too many wrong tokens")
)

// Tokens checks the access tokens that requests offer.
type Tokens struct {
	store *access.Store
	// guessers hold, by address, what is left of the allowance for wrong tokens.
	guessers *lru.Cache[string, *rate.Limiter]
}

// NewTokens checks against the store each time, so a revocation holds at once.
func NewTokens(store *access.Store) *Tokens {
	guessers, _ := lru.New[string, *rate.Limiter](maxGuessers) // it fails only on a size below 1
	return &Tokens{store, guessers}
}

// Check returns the token of the first secret that is right. It counts only
// failures and never refuses a right token, because behind a proxy or a tunnel
// a stranger has the operator's address.
func (t *Tokens) Check(r *http.Request, secrets ...string) (access.AccessToken, error) {
	for _, secret := range secrets {
		if token, err := t.store.Token(r.Context(), strings.TrimSpace(secret)); !errors.Is(err, storage.ErrNotFound) {
			return token, err
		}
	}
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // those without an address share one allowance
	who := capture.Visitor(peer.Addr())
	t.guessers.ContainsOrAdd(who, rate.NewLimiter(rate.Every(WrongTokenInterval), WrongTokenBurst))
	if allowance, ok := t.guessers.Get(who); ok && !allowance.Allow() {
		return access.AccessToken{}, ErrGuessing
	}
	return access.AccessToken{}, ErrWrongToken
}

// Bearer returns the token in a request's Authorization header.
func Bearer(r *http.Request) (secret string, ok bool) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return secret, strings.EqualFold(scheme, "Bearer")
}
