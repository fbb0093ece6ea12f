// Package web serves the feeds over HTTP: each format under /feeds/, and TAXII under /taxii2/.
package web

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"antlion/internal/feeds"
	"antlion/internal/feeds/taxii"
	"antlion/internal/query"
	"antlion/internal/webserver"
)

// Everything is served below these two paths.
const (
	FilesRoot = "/feeds/"
	TAXIIRoot = "/taxii2/"
)

const (
	// maxExports and maxPolls bound the files and the TAXII pages being written
	// at one time. They are apart so that a long download starves no poller.
	maxExports = 2
	maxPolls   = 4
	// maxWait is how long a request waits for its turn.
	maxWait = 30 * time.Second
	// stallTimeout drops a client that has stopped reading. An export as a whole has no limit.
	stallTimeout = time.Minute
)

// A Service answers for one feed, on any number of ports.
type Service struct {
	Feed *feeds.Feed

	language       func() query.Language
	logger         *slog.Logger
	tokens         *webserver.Tokens
	taxii          http.Handler
	exports, polls semaphore
	// epoch goes into every ETag, since another start may have other settings or code.
	epoch string
}

// New returns the service of a feed.
func New(feed *feeds.Feed, language func() query.Language, logger *slog.Logger) *Service {
	return &Service{
		Feed: feed, language: language, logger: logger, tokens: webserver.NewTokens(feed.Store.Parts().Access),
		taxii:   taxii.Handler(feed),
		exports: make(semaphore, maxExports), polls: make(semaphore, maxPolls), epoch: rand.Text(),
	}
}

// Public returns the handler of the feeds' own listener, where every token is only a feed token.
func (s *Service) Public() http.Handler { return s.handler(nil) }

// OnConsole returns the handler for the console's port, where the operator may
// have everything. signedIn reports whether a request has a console session.
func (s *Service) OnConsole(signedIn func(*http.Request) bool) http.Handler {
	return s.handler(signedIn)
}

func (s *Service) handler(signedIn func(*http.Request) bool) http.Handler {
	return http.HandlerFunc(func(plain http.ResponseWriter, r *http.Request) {
		w := deadlineWriter{plain}
		defer w.extend() // for what the server still has to flush
		w.Header().Set("Cache-Control", "private, no-cache")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		r = r.Clone(r.Context())
		if err := s.serve(w, r, signedIn); err != nil {
			s.fail(w, r, err)
		}
	})
}

func (s *Service) serve(w http.ResponseWriter, r *http.Request, signedIn func(*http.Request) bool) error {
	if !isTAXII(r) && !strings.HasPrefix(r.URL.Path+"/", FilesRoot) {
		return errNoSuchFeed
	}
	operator, err := s.admit(r, signedIn)
	switch {
	case err != nil:
		return err
	case isTAXII(r):
		return s.polls.take(r.Context(), func() error {
			s.taxii.ServeHTTP(w, r)
			return nil
		})
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		return refusal{http.StatusMethodNotAllowed, "The feeds can only be read."}
	}
	return s.serveFile(w, r, operator)
}

func isTAXII(r *http.Request) bool { return strings.HasPrefix(r.URL.Path+"/", TAXIIRoot) }

// A refusal is an error whose text is for the client.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

// Refused returns the status for an error whose text is meant for the client.
func Refused(err error) (status int, ok bool) {
	refused, ok := errors.AsType[refusal](err)
	return refused.status, ok
}

var errNoSuchFeed = refusal{http.StatusNotFound, "There is no such feed. " + FilesRoot + " lists them."}

func (s *Service) fail(w http.ResponseWriter, r *http.Request, err error) {
	refused, ok := errors.AsType[refusal](err)
	if !ok {
		s.logFailure(r, err)
		refused = refusal{http.StatusInternalServerError, "Something went wrong. The log has the cause."}
	}
	switch refused.status {
	case http.StatusUnauthorized:
		w.Header().Add("WWW-Authenticate", `Basic realm="feeds"`)
		w.Header().Add("WWW-Authenticate", `Bearer realm="feeds"`)
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", strconv.Itoa(int(webserver.WrongTokenInterval.Seconds())))
	}
	if isTAXII(r) {
		taxii.Refuse(w, refused.status, refused.message)
		return
	}
	for _, name := range []string{"ETag", "Content-Encoding", "Content-Disposition"} {
		w.Header().Del(name)
	}
	// As comments, in case a firewall's script saves the reply without looking at its status.
	http.Error(w, "# "+strings.ReplaceAll(refused.message, "\n", "\n# "), refused.status)
}

// logFailure leaves out the URL, where a token may be.
func (s *Service) logFailure(r *http.Request, err error) {
	if r.Context().Err() == nil {
		s.logger.Error("feed request failed", "error", s.Feed.Store.Explain(err))
	}
}

// semaphore bounds the work in progress by its capacity.
type semaphore chan struct{}

func (t semaphore) take(ctx context.Context, work func() error) error {
	select {
	case t <- struct{}{}:
		defer func() { <-t }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(maxWait):
		return refusal{http.StatusServiceUnavailable, "Other exports are running. Try again soon."}
	}
}

// A deadlineWriter replaces the server's deadline for a whole reply with one for each write.
type deadlineWriter struct{ http.ResponseWriter }

func (w deadlineWriter) extend() {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(stallTimeout))
}

func (w deadlineWriter) Write(p []byte) (int, error) {
	w.extend()
	return w.ResponseWriter.Write(p)
}
