package world

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
	"antlion/internal/sim/python"
)

// A stream is a file object: over a file, a buffer, a pipe or a socket.
type stream struct {
	instance
	name, mode     string
	binary, closed bool
	// data is only ever appended to, because the host may share it.
	data     []byte
	position int
	origin   python.Origin
	// unknown, if set, is what every read gives.
	unknown *python.Opaque
	// onDisk says that what is written goes to the file called name too.
	onDisk bool
	// fill, if set, supplies data before the first read, and sink is shown each write.
	fill func()
	sink func(data string)
	// socket is the one it was made from, if any.
	socket *socket
	// status is what close returns, if not None.
	status value
}

func (w *world) fillIO(m *python.Module) {
	w.define(m, functions{"open": w.open, "open_code": func(c call) value { return w.openFile(w.pathArg(c, 0, "path"), "rb") }})
	setInts(m, map[string]int{"SEEK_SET": 0, "SEEK_CUR": 1, "SEEK_END": 2, "DEFAULT_BUFFER_SIZE": 8192})
	for _, name := range []string{"StringIO", "BytesIO", "FileIO", "TextIOWrapper", "BufferedReader"} {
		m.Set(name, streamClasses[name])
	}
}

// streamClasses are shared, since nearly every payload reads a file or a command's output.
var streamClasses = map[string]*python.Type{}

// The classes are made here because their methods refer back to them.
func init() {
	methods := shared((*world).streamMethods)
	for name := range strings.FieldsSeq("FileIO TextIOWrapper BufferedReader BytesIO StringIO") {
		t := python.NewType("_io."+name, python.ObjectType).Methods(methods)
		t.Partial, streamClasses[name] = true, t
		t.Constructor(func(in *python.Interp, c call) value {
			s := worldOf(in).constructStream(name, c)
			s.class = t
			return s
		})
		attributesOf(t, func(s *stream, name string) value {
			return map[string]value{
				"name": python.Const(s.name), "mode": python.Const(s.mode), "closed": python.Bool(s.closed), "encoding": python.Const("utf-8"),
			}[name]
		})
	}
}

func (w *world) constructStream(class string, c call) *stream {
	switch class {
	case "FileIO":
		return w.openFile(w.pathArg(c, 0, "file"), w.mode(argument(c, 1, "mode"), "r")+"b")
	case "TextIOWrapper", "BufferedReader":
		inner := as[*stream](w, w.Known(w.required(c, 0, "buffer")))
		w.prepare(inner)
		w.Budget.Alloc(streamSize)
		s := *inner
		s.binary, s.data = class == "BufferedReader", slices.Clip(s.data)
		return &s
	}
	s := w.newStream("", class == "BytesIO")
	s.mode = "r+"
	if initial := c.Arg(0); python.Given(initial) {
		w.write(s, w.Known(initial))
		s.position = 0
	}
	return s
}

const streamSize = 3 * python.ObjectSize

func (w *world) newStream(name string, binary bool) *stream {
	w.Budget.Alloc(streamSize)
	class := "TextIOWrapper"
	if binary {
		class = "BufferedReader"
	}
	return &stream{instance: instance{streamClasses[class]}, name: name, mode: "r", binary: binary}
}

// mode reads an optional mode for open.
func (w *world) mode(v value, otherwise string) string {
	if !python.Given(v) || isOpaque(v) {
		return otherwise
	}
	const longest = 3
	mode := w.text(v)
	if len(mode) > longest || strings.Trim(mode, "rwaxbt+") != "" || len(strings.Trim(mode, "bt+")) != 1 {
		w.Raise(python.ValueError, "invalid mode: '%s'", mode)
	}
	return mode
}

func (w *world) open(c call) value {
	file, mode := w.required(c, 0, "file"), w.mode(argument(c, 1, "mode"), "r")
	if _, numbered := file.(python.Int); !numbered {
		return w.openFile(w.pathArg(c, 0, "file"), mode)
	}
	switch open := w.descriptor(file).(type) {
	case *stream:
		open.binary = strings.Contains(mode, "b")
		return open
	case *socket:
		return w.socketStream(open)
	}
	return w.unknown("open()")
}

func (w *world) openFile(name, mode string) *stream {
	binary := strings.Contains(mode, "b")
	if strings.Contains(mode, "r") {
		s := w.readFile(name, binary)
		s.mode, s.onDisk = mode, true
		return s
	}
	w.touchFile(effect.WriteFile, name, "")
	if strings.Contains(mode, "x") && w.Host.Access(name, 0) == nil {
		w.check(host.ErrExist, name)
	}
	s := w.newStream(name, binary)
	s.mode, s.onDisk = mode, true
	w.store(name, "", strings.Contains(mode, "a"))
	return s
}

func (w *world) streamMethods() functions {
	methods := unwrapping(w, map[string]func(*stream, call) value{
		"read read1 readall": func(s *stream, c call) value { return w.read(s, w.IntOr(c.Arg(0), -1)) },
		"readline":           func(s *stream, _ call) value { return w.readLine(s) },
		"readlines":          func(s *stream, _ call) value { return w.readLines(s) },
		"__next__": func(s *stream, _ call) value {
			if w.atEnd(s) {
				w.Throw(w.NewException(python.StopIteration))
			}
			return w.readLine(s)
		},
		"getvalue": func(s *stream, _ call) value { return w.chunk(s, s.data) },
		"write":    func(s *stream, c call) value { return w.write(s, w.required(c, 0, "data")) },
		"writelines": func(s *stream, c call) value {
			for line := range w.Each(w.required(c, 0, "lines")) {
				w.write(s, line)
			}
			return nil
		},
		"seek": w.seek,
		"tell": func(s *stream, _ call) value { return python.Int(s.position) },
		"truncate": func(s *stream, c call) value {
			s.data = slices.Clip(s.data[:max(0, min(w.IntOr(c.Arg(0), s.position), len(s.data)))])
			return python.Int(len(s.data))
		},
		"fileno": func(s *stream, _ call) value {
			if s.socket != nil {
				return w.newDescriptor(s.socket)
			}
			return w.newDescriptor(s)
		},
		"readable": func(s *stream, _ call) value { return python.Bool(strings.ContainsAny(s.mode, "r+")) },
		"writable": func(s *stream, _ call) value { return python.Bool(strings.ContainsAny(s.mode, "wax+")) },
		"close": func(s *stream, _ call) value {
			s.closed = true
			return s.status
		},
		"__exit__": func(s *stream, _ call) value {
			s.closed = true
			return nil
		},
	})
	methods["__enter__ __iter__"], methods["flush"], methods["isatty"] = itself, nothing, always(python.Bool(false))
	return methods
}

// prepare checks that a stream is open, and fetches its content.
func (w *world) prepare(s *stream) {
	if s.closed && !w.Explore {
		w.Raise(python.ValueError, "I/O operation on closed file.")
	}
	if fill := s.fill; fill != nil {
		s.fill = nil
		fill()
	}
}

// rest returns what has not been read.
func (w *world) rest(s *stream) []byte {
	if w.prepare(s); !strings.ContainsAny(s.mode, "r+") {
		w.Raise(python.OSError, "not readable")
	}
	return s.data[min(s.position, len(s.data)):]
}

// atEnd reports whether all has been read. An unknown stream has one line.
func (w *world) atEnd(s *stream) bool {
	return len(w.rest(s)) == 0 && (s.unknown == nil || s.position > 0)
}

// chunk returns part of a stream as its kind of string.
func (w *world) chunk(s *stream, data []byte) value {
	if s.unknown != nil {
		return s.unknown
	}
	w.Taint(s.origin)
	w.Afford(len(data), 1)
	if s.binary {
		return w.NewBytes(slices.Clone(data))
	}
	return w.NewStr(strings.ToValidUTF8(string(data), "\uFFFD"))
}

func (w *world) take(s *stream, data []byte) value {
	if s.position += len(data); s.unknown != nil {
		s.position = max(s.position, 1)
	}
	return w.chunk(s, data)
}

// read takes count bytes or characters, or all if count is negative.
func (w *world) read(s *stream, count int) value {
	data := w.rest(s)
	if count < 0 || count >= len(data) {
		return w.take(s, data)
	}
	end := count
	if !s.binary {
		w.Budget.Step(count / 8)
		for end = 0; count > 0; count-- {
			_, size := utf8.DecodeRune(data[end:])
			end += size
		}
	}
	return w.take(s, data[:end])
}

func (w *world) readLine(s *stream) value {
	data := w.rest(s)
	if end := bytes.IndexByte(data, '\n'); end >= 0 {
		data = data[:end+1]
	}
	return w.take(s, data)
}

func (w *world) readLines(s *stream) value {
	if w.prepare(s); s.unknown != nil {
		return s.unknown
	}
	var lines []value
	for !w.atEnd(s) {
		lines = append(lines, w.readLine(s))
	}
	return w.NewList(lines...)
}

func (w *world) seek(s *stream, c call) value {
	w.prepare(s)
	offset := w.Int(w.required(c, 0, "offset"))
	offset += map[int]int{1: s.position, 2: len(s.data)}[w.IntOr(c.Arg(1), 0)]
	if offset < 0 {
		w.Raise(python.ValueError, "negative seek value %d", offset)
	}
	s.position = offset
	return python.Int(offset)
}

// toWrite reads the argument of a write, which must be the stream's kind of string.
func (w *world) toWrite(s *stream, v value) string {
	_, isBytes := python.Unwrap(v).(*python.Bytes)
	data, ok := w.plainText(v)
	switch {
	case ok && (w.Explore || isOpaque(v) || isBytes == s.binary):
	case s.binary:
		w.Raise(python.TypeError, "a bytes-like object is required, not '%s'", v.Type().Name)
	default:
		w.Raise(python.TypeError, "write() argument must be str, not %s", v.Type().Name)
	}
	return data
}

func (w *world) write(s *stream, v value) value {
	data := w.toWrite(s, v)
	if w.prepare(s); !strings.ContainsAny(s.mode, "wax+") {
		w.Raise(python.OSError, "not writable")
	}
	atEnd := s.position == len(s.data) || strings.Contains(s.mode, "a")
	w.Budget.Alloc(2 * len(data))
	if atEnd {
		s.position, s.data = len(s.data), append(s.data, data...)
	} else {
		w.Budget.Alloc(max(s.position, len(s.data)))
		changed := make([]byte, max(s.position+len(data), len(s.data)))
		copy(changed, s.data)
		copy(changed[s.position:], data)
		s.data = changed
	}
	s.position += len(data)
	w.Taint(s.origin)
	s.origin = w.Tainted()
	switch {
	case s.sink != nil:
		s.sink(data)
	case s.onDisk && atEnd:
		w.writeFile(w.payForLookup(s.name), data, true)
	case s.onDisk:
		w.writeFile(w.payForLookup(s.name), string(s.data), false)
	}
	if s.binary {
		return python.Int(len(data))
	}
	return python.Int(utf8.RuneCountInString(data))
}
