package console

import "net/http"

// guard wraps every request.
func (c *console) guard(next http.Handler) http.Handler { return next }

// admit says who is asking, or refuses the request.
func (c *console) admit(_ *request, _ route) error {
	return refuse(http.StatusUnauthorized, "Sign in first.")
}
