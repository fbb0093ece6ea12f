package console

import (
	"net/http"

	"antlion/internal/view"
	"antlion/internal/view/fetch"
	"antlion/internal/webserver"
)

// serveHealth comes ahead of every check, since a load balancer has neither a token
// nor the console's host name. So it says only ok or failing, and reads no store.
func (c *console) serveHealth(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	status, text := http.StatusOK, "ok\n"
	if c.Healthy != nil && !c.Healthy() {
		status, text = http.StatusServiceUnavailable, "failing\n"
	}
	w.WriteHeader(status)
	_, _ = w.Write([]byte(text))
}

// serveMetrics takes a token of any role, so that a scraper can hold the weakest.
func (c *console) serveMetrics(w http.ResponseWriter, r *http.Request) {
	var err error
	if secret, ok := webserver.Bearer(r); ok {
		_, err = c.tokens.Check(r, secret)
	} else {
		_, err = c.session(r)
	}
	if err != nil {
		c.fail(w, c.newRequest(r, true), explainToken(err))
		return
	}
	c.Metrics.ServeHTTP(w, r)
}

// notice is the line at the top of every page.
func (c *console) notice() string {
	if c.Healthy != nil && !c.Healthy() {
		return `The sensor cannot write to its database, so requests are not being recorded. Run "antlion doctor".`
	}
	return c.Notice
}

func listSensors(r *request) (view.Fleet, error) { return fetch.Fleet(r.Context(), r.store.Sensors) }
