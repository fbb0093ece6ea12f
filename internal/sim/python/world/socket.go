package world

import (
	"strings"

	"antlion/internal/sim/effect"
	"antlion/internal/sim/python"
)

// A socket is tied to the address that it last connected to or listened on.
type socket struct {
	instance
	address string
}

func (w *world) fillSocket(m *python.Module) {
	setInts(m, map[string]int{
		"AF_UNIX": 1, "AF_INET": 2, "AF_INET6": 10, "SOCK_STREAM": 1, "SOCK_DGRAM": 2, "SOCK_RAW": 3, "SOL_SOCKET": 1,
		"SO_REUSEADDR": 2, "SO_KEEPALIVE": 9, "IPPROTO_TCP": 6, "IPPROTO_UDP": 17, "TCP_NODELAY": 1, "SHUT_RD": 0, "SHUT_WR": 1, "SHUT_RDWR": 2,
	})
	m.Set("socket", w.socketClass())
	m.Set("SocketType", w.socketClass())
	m.Set("error", python.OSError)
	m.Set("timeout", python.TimeoutError)
	w.errorClass(m, "gaierror", python.OSError)
	w.define(m, functions{
		"create_connection": func(c call) value { return w.dial(w.address(w.required(c, 0, "address"))) },
		"create_server":     func(c call) value { return w.tie(w.newSocket(), effect.Listen, w.address(w.required(c, 0, "address"))) },
		"gethostname":       w.identify(m, python.Const(w.Host.Name)),
		"getfqdn": func(c call) value {
			if len(c.Args) > 0 {
				return w.resolve(c)
			}
			return w.identify(m, python.Const(w.Host.Name))(c)
		},
		"gethostbyname gethostbyname_ex gethostbyaddr getaddrinfo": w.resolve,

		"setdefaulttimeout": nothing,
	})
}

// resolve makes up an address. On a placeholder it answers with a mark that holds
// no name, so a connection to it adds no second indicator.
func (w *world) resolve(c call) value {
	asked := w.required(c, 0, "host")
	if asked == python.None && c.Name == "getaddrinfo" {
		asked = python.Const("localhost")
	}
	name := w.text(asked)
	_, local := w.Host.LookUp(name)
	if !local || w.Host.Placeholder {
		w.Cause(effect.Resolve, name, "")
	}
	if w.Host.Placeholder {
		return w.unknown("socket." + c.Name + "()")
	}
	address := w.NewStr(w.Host.AddressOf(name))
	if !local {
		w.Budget.Alloc(python.ObjectSize)
		w.resolved[address.Text] = name
	}
	switch c.Name {
	case "gethostbyname":
		return address
	case "getfqdn":
		return w.NewStr(name)
	case "getaddrinfo":
		return w.addressInfo(c, address)
	}
	return w.NewTuple(w.NewStr(name), w.NewList(), w.NewList(address))
}

// addressInfo lists an address for each type of socket, or for the one asked for.
func (w *world) addressInfo(c call, address value) value {
	const internet = python.Int(2)
	port, _ := python.Unwrap(w.required(c, 1, "port")).(python.Int)
	wanted, _ := argument(c, 3, "type").(python.Int)
	list := w.NewList()
	for i, protocol := range []python.Int{6, 17, 0} {
		if kind := python.Int(i + 1); wanted == 0 || wanted == kind {
			list.Items = append(list.Items, w.NewTuple(internet, kind, protocol, python.Const(""), w.NewTuple(address, port)))
		}
	}
	return list
}

// address reads a (host, port) pair, or the path of a Unix socket.
func (w *world) address(v value) string {
	if pair, ok := python.Unwrap(v).(*python.Tuple); ok && len(pair.Items) >= 2 {
		return w.hostPort(pair.Items[0], pair.Items[1])
	}
	return w.join(w.words(v), ":")
}

func (w *world) hostPort(name, port value) string {
	text := w.text(name)
	if asked, madeUp := w.resolved[text]; madeUp {
		text = asked
	}
	if strings.Contains(text, ":") {
		text = "[" + text + "]"
	}
	return w.join([]string{text, w.Str(port)}, ":")
}

func (w *world) newSocket() *socket {
	w.Budget.Alloc(python.ObjectSize)
	return &socket{instance{w.socketClass()}, "‹socket›"}
}

func (w *world) tie(s *socket, kind effect.Kind, address string) *socket {
	w.Cause(kind, address, "")
	s.address = address
	return s
}

func (w *world) dial(address string) *socket { return w.tie(w.newSocket(), effect.Connect, address) }

func (w *world) receive(s *socket) *python.Opaque {
	w.Budget.Scan(len(s.address))
	w.peers[s.address] = true
	return w.answer("socket.recv()", s.address)
}

// answer returns what came from a URL or address.
func (w *world) answer(path, remote string) *python.Opaque {
	o := w.unknown(path)
	o.Origin.Remote = remote
	return o
}

func (w *world) socketStream(s *socket) *stream {
	file := w.newStream("", true)
	file.mode, file.socket, file.unknown, file.sink = "r+", s, w.receive(s), func(string) {}
	return file
}

// attach reports v, if it is a socket in any form, as a process's input or output.
func (w *world) attach(v value) bool {
	open := w.descriptor(v)
	if file, ok := open.(*stream); ok && file.socket != nil {
		open = file.socket
	}
	s, ok := open.(*socket)
	if ok {
		w.Cause(effect.AttachShell, s.address, "")
	}
	return ok
}

func (w *world) socketClass() *python.Type {
	return w.class("socket.socket", func(t *python.Type) {
		w.construct(t, func(call) value { return w.newSocket() })
		t.Methods(w.natives(functions{
			"__enter__ dup": itself,
			"__exit__ close shutdown listen settimeout setblocking setsockopt sendall": nothing,
			"send": func(c call) value { return python.Int(len(w.text(w.required(c, 0, "data")))) },
			"getsockname": func(call) value {
				const port = 41872
				return w.fact("socket.getsockname()", w.NewTuple(w.NewStr(w.Host.System.Network.Address.String()), python.Int(port)))
			},
		}))
		methodsOf(w, t, map[string]func(*socket, call) value{
			"connect connect_ex": func(s *socket, c call) value {
				if w.tie(s, effect.Connect, w.address(w.required(c, 0, "address"))); c.Name == "connect" {
					return nil
				}
				return w.fact("socket.connect_ex()", python.Int(0))
			},
			"sendto": func(s *socket, c call) value {
				w.tie(s, effect.Connect, w.address(w.required(c, max(1, len(c.Args)-1), "address")))
				return python.Int(len(w.text(w.required(c, 0, "data"))))
			},
			"bind": func(s *socket, c call) value {
				w.tie(s, effect.Listen, w.address(w.required(c, 0, "address")))
				return nil
			},
			"accept":        func(s *socket, _ call) value { return w.NewTuple(s, w.unknown("socket.accept()")) },
			"recv recvfrom": func(s *socket, _ call) value { return w.receive(s) },
			"makefile":      func(s *socket, _ call) value { return w.socketStream(s) },
			"fileno detach": func(s *socket, _ call) value { return w.newDescriptor(s) },
		})
	})
}

func (w *world) fillSSL(m *python.Module) {
	wrap := func(c call) value { return w.required(c, 0, "sock") }
	context := w.plainClass("ssl.SSLContext", functions{
		"wrap_socket": wrap, "load_cert_chain load_default_certs load_verify_locations set_ciphers": nothing,
	})
	m.Set("SSLContext", context)
	w.errorClass(m, "SSLError", python.OSError)
	setInts(m, map[string]int{"CERT_NONE": 0, "CERT_REQUIRED": 2, "PROTOCOL_TLS": 2, "PROTOCOL_TLS_CLIENT": 16})
	w.define(m, functions{
		"wrap_socket": wrap,
		"create_default_context _create_unverified_context": func(call) value { return w.NewObject(context) },
	})
}
