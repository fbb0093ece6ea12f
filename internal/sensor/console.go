package sensor

import (
	"antlion/internal/console"
	"antlion/internal/personas"
	"antlion/internal/query"
)

// QueryLanguage returns the query language as of now.
func QueryLanguage() query.Language { return console.QueryLanguage(personas.Names())() }

// Outlets returns the console and the feeds' listener.
func (s *station) Outlets() *Outlets { return s.outlets }

// ConsoleLink returns the login link if this start made the first token, and otherwise "".
func (s *station) ConsoleLink() string {
	if s.outlets.Console == nil {
		return ""
	}
	return s.outlets.Console.LoginLink()
}
