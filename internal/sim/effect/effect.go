// Package effect names what simulated code would have done to the world.
package effect

// An Effect is recorded in place of the thing itself.
type Effect struct {
	Kind Kind
	// Subject is the command, path or address. A part that could not be
	// computed is written ‹like.this›.
	Subject string
	Detail  string
}

// A Kind is a sort of effect. Its text is shown to users.
type Kind string

// The kinds, with their subjects.
const (
	Command     Kind = "command"          // a command line; an argument list is joined with spaces; Detail is its input
	ReadFile    Kind = "read-file"        // a path
	WriteFile   Kind = "write-file"       // a path; Detail is the start of what was written
	ListFolder  Kind = "list-folder"      // a path; Detail is what is searched for in it
	DeleteFile  Kind = "delete-file"      // a path
	ReadEnv     Kind = "read-environment" // a variable, or empty for all of them
	Identify    Kind = "identify-host"    // the function that asks who or where it is
	Request     Kind = "request"          // a URL; Detail is the method
	Download    Kind = "download"         // a URL whose answer is saved or run
	Connect     Kind = "connect"          // host:port
	Resolve     Kind = "resolve"          // a host name
	Listen      Kind = "listen"           // host:port
	AttachShell Kind = "attach-socket"    // host:port, put in place of standard input or output
	Kill        Kind = "kill"             // a process
	Fork        Kind = "fork"             // nothing
	NativeCall  Kind = "native-call"      // a library or function
	Sleep       Kind = "sleep"            // seconds
)

// The details that say how an effect came about.
const (
	Expanded = "expanded"    // a ReadEnv by a shell's $NAME, which most scripts have
	Run      = "run"         // a Download that is known to be run
	Pool     = "mining pool" // a Connect by a program that is given a miner's options
	Moved    = "moved"       // a DeleteFile of what lives on under another name
)
