package agenta

import (
	"slices"
	"strings"

	"antlion/capture"
	"antlion/emulators/internal/fastapi"
	"antlion/internal/lists"
)

// missingRoutes begin the paths of the real API's routes that the decoy lacks, or has only some of.
var missingRoutes = strings.Fields(`/apps/ /variants /bases /configs /containers /environments /testsets /evaluations
	/human-evaluations /observability/ /otlp/ /organizations/ /workspaces/ /vault/ /preview/`)

// recognise is the persona's Recognise. Agenta's API has no model calls.
func recognise(e *capture.Event) (keyAbuse bool, model string) {
	if !slices.ContainsFunc(e.Credentials, isKey) {
		return false, ""
	}
	target, _, _ := strings.Cut(e.Target, "?")
	path, ok := apiPath(fastapi.Unquote(target))
	open := lists.HasAnyPrefix(path, publicPrefixes...) || strings.HasPrefix(target, authPrefix)
	return ok && !open && (!e.Unrouted || lists.HasAnyPrefix(path, missingRoutes...)), ""
}

// isKey leaves out a browser's session, and a value with a URL in it, which a scanner puts in every field.
func isKey(c capture.Credential) bool {
	const jwtStart = "eyJ"
	isGuess := c.Kind == "bearer" && !strings.HasPrefix(c.Secret, jwtStart)
	return (isGuess || slices.Contains([]string{"apikey", "authorization", "secret"}, c.Kind)) &&
		c.Secret != "" && c.Secret != "ApiKey" && c.Secret != "Bearer" && !strings.Contains(c.Secret, "://")
}
