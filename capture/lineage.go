package capture

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"antlion/internal/text/honeytoken"
)

// A Lineage is the store's memory of the keys and accounts that visitors have made with honeytokens.
type Lineage interface {
	// MadeWith returns the stolen honeytoken that a token descends from, or "".
	MadeWith(ctx context.Context, token string) (string, error)
	// OfferedByOthers reports whether anyone but this visitor has sent a credential, of whatever kind.
	OfferedByOthers(ctx context.Context, c Credential, visitor string) (bool, error)
}

// Accept notes the key, or the user and password, that the request acts under, or a key that it replaces.
func (x *Exchange) Accept(c Credential) { x.accepted = append(x.accepted, c) }

// Made notes a key, or a user and password, that the request created. If what was
// accepted is a honeytoken, this becomes one too, unless strangers might send it by chance.
func (x *Exchange) Made(c Credential) { x.made = append(x.made, c) }

// token returns what stands for c as a honeytoken, or "" if it is too common to be one.
// A password counts only with its user, who must have an e-mail address.
func (c Credential) token() string {
	token, distinctive := strings.TrimPrefix(c.Secret, "Bearer "), honeytoken.Distinctive
	if c.Username != "" {
		token, distinctive = url.PathEscape(strings.ToLower(c.Username)+":"+c.Secret), honeytoken.DistinctiveAccount
	}
	if !distinctive(token) || c.Username != "" && !strings.Contains(c.Username, "@") {
		return ""
	}
	return token
}

// followLineage finds the honeytokens that visitors made among the request's credentials, and adds those that it makes.
func (r *Recorder) followLineage(x *Exchange) error {
	e := &x.event
	var stolen string
	var err error
	// The accepted ones are apart, since filler can crowd them out of the event's.
	for _, c := range x.accepted {
		found := r.config.FindTokens(c.Secret)
		e.TokensUsed = addTokens(e.TokensUsed, found)
		origin, failed := r.noteUse(x, c)
		if len(found) > 0 {
			origin = found[0]
		}
		stolen, err = cmp.Or(stolen, origin), cmp.Or(err, failed)
	}
	for _, c := range e.Credentials {
		accepted := slices.ContainsFunc(x.accepted, func(a Credential) bool { return a.Secret == c.Secret })
		// An account counts only where it signs in, since lists of guesses hold many.
		if c.Username == "" && !accepted {
			_, failed := r.noteUse(x, c)
			err = cmp.Or(err, failed)
		}
	}
	if stolen == "" || r.config.Lineage == nil {
		return err
	}
	for _, c := range x.made {
		token := c.token()
		if token == "" || slices.Contains(e.TokensUsed, token) || len(e.TokensIssued) == maxTokens {
			continue
		}
		common, failed := r.config.Lineage.OfferedByOthers(x.ctx, c, x.Visitor())
		if err = cmp.Or(err, failed); !common {
			e.TokensIssued = addTokens(e.TokensIssued, []string{token})
			e.SetMadeWith(token, stolen)
		}
	}
	return err
}

// noteUse returns the stolen honeytoken that c descends from, if any.
func (r *Recorder) noteUse(x *Exchange, c Credential) (stolen string, err error) {
	e, token := &x.event, c.token()
	if token == "" || r.config.Lineage == nil || slices.Contains(e.TokensUsed, token) {
		return e.MadeWith[token], nil
	}
	if stolen, err = r.config.Lineage.MadeWith(x.ctx, token); stolen != "" && len(e.TokensUsed) < maxTokens {
		e.TokensUsed = append(e.TokensUsed, token)
		e.SetMadeWith(token, stolen)
	}
	return stolen, err
}

// SetMadeWith adds to e.MadeWith.
func (e *Event) SetMadeWith(token, stolen string) {
	if e.MadeWith == nil {
		e.MadeWith = map[string]string{}
	}
	e.MadeWith[token] = stolen
}
