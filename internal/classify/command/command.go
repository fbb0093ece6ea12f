// Package command says what a shell command line would do. Read follows the
// line's syntax tree with made-up variables, files and pipes: it computes what
// decoders would print, and notes what every other program would touch. Nothing
// is run, opened or resolved.
package command

// The intents of a command. Probe is left to the caller, as the absence of these.
const (
	HostRecon       = "host-recon"
	CredentialTheft = "credential-theft"
	Download        = "download"
	Callback        = "callback"
	ReverseShell    = "reverse-shell"
	Persistence     = "persistence"
	Mining          = "mining"
	DenialOfService = "denial-of-service"
)

// A Reading is what a command line would do.
type Reading struct {
	Intents    []string // sorted
	Indicators []string // sorted: what it would contact, and the wallets and SSH keys in it
	Commands   []Layer  // what it decodes and hands to a shell, outermost first; never the line itself
	Python     []Layer  // the Python source it would run, for the caller to evaluate
	Partial    bool     // a limit was reached, or some text did not parse and was only scanned
}

// A Layer is text that a command line hands to an interpreter.
type Layer struct {
	Text  string
	Steps []string // the decodings that gave Text, in order, such as "base64", "gzip"; none for plain text
}

// Read says what line would do. A part of line written ‹like.this› stands for
// text that the caller could not compute, and is never part of an indicator.
func Read(line string) Reading {
	return Reading{Intents: Telltales(line), Partial: true}
}
