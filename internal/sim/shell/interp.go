package shell

import "antlion/internal/sim/host"

type shell struct {
	Config
	substituted map[string][]byte
}

func (s *shell) spawn(h *host.Host, io streams, argv []string) int {
	p := &process{Config: s.Config, streams: io, name: argv[0], args: argv[1:], sh: s}
	p.Host = h.Fork()
	if run := commands[p.name]; run != nil {
		run(p)
	}
	return p.status
}
