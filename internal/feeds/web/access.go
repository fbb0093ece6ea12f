package web

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"antlion/internal/query"
	"antlion/internal/store/access"
	"antlion/internal/webserver"
)

// TokenRoot is followed by a token and then a file, for a client that appends file names to its URL.
const TokenRoot = FilesRoot + "token/"

// admit refuses the request, or says whether it is the operator's. It takes the tokens out of the URL.
func (s *Service) admit(r *http.Request, signedIn func(*http.Request) bool) (operator bool, err error) {
	onConsole := signedIn != nil
	secrets, err := takeSecrets(r)
	switch {
	case err != nil:
		return false, err
	case onConsole && signedIn(r):
		return true, nil
	case len(secrets) == 0:
		return false, refusal{http.StatusUnauthorized, "Send a feed token: as a Bearer token, as the password of Basic authentication, or as ?token=."}
	}
	token, err := s.tokens.Check(r, secrets...)
	switch {
	case errors.Is(err, webserver.ErrWrongToken):
		err = refusal{http.StatusUnauthorized, "That token is wrong, or has been revoked."}
	case errors.Is(err, webserver.ErrGuessing):
		err = refusal{http.StatusTooManyRequests, "Too many wrong tokens have come from this address. Wait a little."}
	}
	return err == nil && onConsole && token.Role != access.RoleFeed, err
}

func takeSecrets(r *http.Request) (secrets []string, err error) {
	// A dropped q would quietly widen the feed.
	params, err := url.ParseQuery(strings.ReplaceAll(r.URL.RawQuery, ";", "%3B"))
	if err != nil {
		return nil, refusal{http.StatusBadRequest, "The URL's parameters are malformed. A % is written %25."}
	}
	secrets = append(secrets, params.Get("token"))
	params.Del("token")
	r.URL.RawQuery = params.Encode()
	if rest, ok := strings.CutPrefix(r.URL.Path, TokenRoot); ok {
		secret, file, _ := strings.Cut(rest, "/")
		secrets, r.URL.Path = append(secrets, secret), FilesRoot+file
	}
	if secret, ok := webserver.Bearer(r); ok {
		secrets = append(secrets, secret)
	}
	user, password, _ := r.BasicAuth()
	return slices.DeleteFunc(append(secrets, password, user), func(secret string) bool { return secret == "" }), nil
}

// publicFields are all that a feed token may search. With any other, whether
// something matches would spell out what redaction hides, or the address of a
// source that is never listed.
var publicFields = []query.Field{
	query.Technique, query.Intent, query.CVE, query.Verdict, query.Severity, query.Family, query.Hash,
	query.Persona, query.Country, query.ASN, query.Since, query.Until,
}

func checkPublic(node query.Node) error {
	var children []query.Node
	switch n := node.(type) {
	case query.And:
		children = n
	case query.Or:
		children = n
	case query.Not:
		children = []query.Node{n.Node}
	case query.Term:
		isPublic := slices.Contains(publicFields, n.Field) || n.Field == query.Is && n.Text == "novel" || n.Field == query.Has && n.Text == "cve"
		if !isPublic {
			return refusal{http.StatusForbidden, fmt.Sprintf("A feed's q cannot use this %s: term. It can use is:novel, has:cve and the fields %s.", n.Field, publicFields)}
		}
	}
	for _, child := range children {
		if err := checkPublic(child); err != nil {
			return err
		}
	}
	return nil
}
