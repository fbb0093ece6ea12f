package litellm

import (
	"slices"
	"strings"

	"antlion/emulators/internal/fastapi"
	"antlion/emulators/litellm/internal/jobs"
	"antlion/internal/worker"
)

// publicPaths need no key. /health is not among the real proxy's, but write-ups of the Host flaw often name it.
var publicPaths = strings.Fields(`/ /routes /test /config/yaml /metrics /public/model_hub
	/health /health/liveliness /health/liveness /health/readiness
	/.well-known/litellm-ui-config /litellm/.well-known/litellm-ui-config`)

// attackOnAuth answers for the two flaws in authentication itself. If decided
// is false, the key is checked as usual. A nil refusal lets the request in.
func attackOnAuth(c *fastapi.Context) (refusal *fastapi.Response, decided bool) {
	key, _ := offeredKey(c)
	var injection jobs.Injection
	if strings.Contains(key, "'") {
		var err error
		if injection, err = jobs.ReadKey.Run(worker.ForRequest(c.Exchange), key); err != nil {
			injection.Found = true // no real key has a quote, and this one is no payload to judge later
		}
	}
	if injection.Found {
		c.Exchange.Flag(sqlFlaw)
	}
	// Only a query or a fragment in Host can cut the real path off.
	if strings.ContainsAny(c.Host(), "?#") {
		c.Exchange.Flag(hostFlaw)
		if slices.Contains(publicPaths, rebuiltPath(c)) {
			c.Set(callerSlot, caller{userID: adminID, role: adminRole, owner: c.Exchange.Visitor()})
			return nil, true
		}
	}
	if !injection.Found {
		return nil, false
	}
	c.Exchange.Delay(injection.Sleep)
	return refuseKey(key), true
}

// rebuiltPath is Starlette's request.url.path. Routing goes by the request line,
// but this is parsed back out of Host and the path, joined unchecked.
func rebuiltPath(c *fastapi.Context) string {
	url := c.Host() + c.Path
	if end := strings.IndexAny(url, "?#"); end >= 0 {
		url = url[:end]
	}
	if start := strings.IndexByte(url, '/'); start >= 0 {
		return url[start:]
	}
	return ""
}
