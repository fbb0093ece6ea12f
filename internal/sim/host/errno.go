package host

// An Errno is a Linux error number. Every error of this package is one.
type Errno int

// The errors.
const (
	ErrNotPermitted Errno = 1
	ErrNotExist     Errno = 2
	ErrBadFile      Errno = 9
	ErrNoMemory     Errno = 12
	ErrAccess       Errno = 13
	ErrExist        Errno = 17
	ErrCrossDevice  Errno = 18
	ErrNotDir       Errno = 20
	ErrIsDir        Errno = 21
	ErrInvalid      Errno = 22
	ErrNoSpace      Errno = 28
	ErrNameTooLong  Errno = 36
	ErrNotEmpty     Errno = 39
	ErrLoop         Errno = 40
)

var messages = map[Errno]string{
	ErrNotPermitted: "Operation not permitted",
	ErrNotExist:     "No such file or directory",
	ErrBadFile:      "Bad file descriptor",
	ErrNoMemory:     "Cannot allocate memory",
	ErrAccess:       "Permission denied",
	ErrExist:        "File exists",
	ErrCrossDevice:  "Invalid cross-device link",
	ErrNotDir:       "Not a directory",
	ErrIsDir:        "Is a directory",
	ErrInvalid:      "Invalid argument",
	ErrNoSpace:      "No space left on device",
	ErrNameTooLong:  "File name too long",
	ErrNotEmpty:     "Directory not empty",
	ErrLoop:         "Too many levels of symbolic links",
}

// Error returns what strerror does.
func (e Errno) Error() string { return messages[e] }
