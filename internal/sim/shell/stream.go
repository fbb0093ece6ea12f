package shell

import "antlion/internal/sim/budget"

// streams are a process's standard input, output and error.
type streams struct {
	stdin          *input
	stdout, stderr *output
}

// An input is what is left to read, shared by all who inherit it.
type input struct {
	data []byte
	// peer is the address, if this is a connection.
	peer string
}

// An output collects what is written, and pays for it. Writing never fails.
type output struct {
	budget *budget.Budget
	data   []byte
	// discard is set for /dev/null, and path for a file that data is yet to be added to.
	discard bool
	path    string
	// flushed says that something has reached the file.
	flushed bool
	// peer is the address, if this is a connection.
	peer string
}

// Write makes an output an [io.Writer].
func (o *output) Write(data []byte) (int, error) {
	o.add(data)
	return len(data), nil
}

// add is Write without the results, which never vary.
func (o *output) add(data []byte) {
	if o.accept(len(data)) {
		o.data = append(o.data, data...)
	}
}

// WriteString is Write for text.
func (o *output) WriteString(text string) {
	if o.accept(len(text)) {
		o.data = append(o.data, text...)
	}
}

func (o *output) accept(size int) bool {
	o.budget.Step(1)
	o.budget.Alloc(size)
	return !o.discard
}

// device returns the stream that a path stands for, or nil.
func (s streams) device(name string) *output {
	switch name {
	case "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1":
		return s.stdout
	case "/dev/stderr", "/dev/fd/2", "/proc/self/fd/2":
		return s.stderr
	case "/dev/null":
		return &output{budget: s.stdout.budget, discard: true}
	}
	return nil
}
