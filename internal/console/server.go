package console

import (
	"context"

	"antlion/internal/config"
	"antlion/internal/webserver"
)

// A Server is the console's own port, held from [Listen] until Close.
type Server struct {
	*webserver.Server
	// firstToken is the secret of the token that Prepare made, if it made one.
	firstToken string
}

// Listen takes the port.
func Listen(ctx context.Context, settings config.Console) (*Server, error) {
	server, err := webserver.Listen(ctx, webserver.Settings{
		Name: "the console", Flag: "console",
		Addr: settings.Addr, Cert: settings.Cert, Key: settings.Key, Insecure: settings.Insecure, Hosts: settings.Hosts,
	})
	if err != nil {
		return nil, err
	}
	return &Server{Server: server}, nil
}

// Prepare gives the server its data, and makes a token if the folder has never had one.
func (s *Server) Prepare(ctx context.Context, c Config) error {
	c.Hosts = s.Hosts()
	handler, err := New(c)
	if err != nil {
		return err
	}
	s.Handle(handler, c.Logger)
	s.firstToken, err = c.Store.Parts().Access.CreateFirstToken(ctx)
	return err
}

// LoginLink returns a link that signs in with the token that Prepare made, or "" if it made none.
func (s *Server) LoginLink() string {
	if s.firstToken == "" {
		return ""
	}
	return s.LinkWith(s.firstToken)
}

// LinkWith returns a link that signs in with a token.
func (s *Server) LinkWith(token string) string { return s.URL() + "/login?token=" + token }
