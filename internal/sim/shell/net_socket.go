package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"antlion/internal/sim/effect"
)

const (
	// defaultPings stands in for a ping that would go on until it was interrupted.
	defaultPings = 4
	maxPings     = 100
	// dockerResolver is the address of Docker's own DNS server.
	dockerResolver = "127.0.0.11"
)

const netcatOptions = "e|exec= c|sh-exec= p= w= q= s= i= l|listen v n z u k N 4 6 ssl"

var runNetcat = withOptions(netcatOptions, func(p *process, o options) {
	if o.has("l") {
		p.cause(effect.Listen, "0.0.0.0:"+cmp.Or(o.value("p"), strings.Join(o.operands[max(0, len(o.operands)-1):], "")))
		return
	}
	if p.name == "telnet" {
		o.operands = append(o.operands, "23")
	}
	if len(o.operands) < 2 {
		p.fail("missing hostname and port")
		return
	}
	peer := o.operands[0] + ":" + o.operands[1]
	if strings.Contains(o.operands[0], ":") {
		peer = "[" + o.operands[0] + "]:" + o.operands[1]
	}
	p.cause(effect.Connect, peer)
	p.converse(peer, o.has("e", "c") || p.sh.prompted)
	if o.has("v") {
		fmt.Fprintf(p.stderr, "%s (%s:%s) open\n", o.operands[0], p.Host.AddressOf(o.operands[0]), o.operands[1])
	}
})

// converse ties a connection to a shell, or else to the process's input and output.
func (p *process) converse(peer string, attached bool) {
	if p.readStdin(); attached {
		p.cause(effect.AttachShell, peer)
	} else if !p.stdout.discard {
		p.stdout.peer = peer // a shell further down the pipe is attached to it
	}
	p.printUnknown()
}

func runPing(p *process) {
	o, _ := p.getopt("c= W= w= i= s= t= I= p= q n 4 6")
	if len(o.operands) == 0 {
		p.failWith(2, "usage error: Destination address required")
		return
	}
	name := o.operands[len(o.operands)-1]
	p.cause(effect.Resolve, name)
	count, err := strconv.Atoi(o.value("c"))
	if err != nil || count < 1 {
		count = defaultPings
	}
	count = min(count, maxPings)
	size, reply, first := " 56(84) bytes of data.", "64 bytes from %s: icmp_seq=%d ttl=55 time=%.2f ms\n", 1
	summary := fmt.Sprintf("%d received, 0%% packet loss, time %dms\nrtt min/avg/max/mdev = 8.310/8.420/8.530/0.090 ms", count, (count-1)*1001)
	if p.Host.BusyBox {
		size, reply, first = ": 56 data bytes", "64 bytes from %s: seq=%d ttl=55 time=%.3f ms\n", 0
		summary = fmt.Sprintf("%d packets received, 0%% packet loss\nround-trip min/avg/max = 8.310/8.420/8.530 ms", count)
	}
	address := p.Host.AddressOf(name)
	p.printf("PING %s (%s)%s\n", name, address, size)
	for i := range count {
		p.printf(reply, address, first+i, 8.31+0.11*float64((i+1)%3))
	}
	p.printf("\n--- %s ping statistics ---\n%d packets transmitted, %s\n", name, count, summary)
	p.pause(time.Duration(count-1) * time.Second)
}

func runLookup(p *process) {
	i := slices.IndexFunc(p.args, func(arg string) bool {
		return arg != "" && !strings.ContainsAny(arg[:1], "-+@") && !slices.Contains([]string{"A", "AAAA", "TXT", "MX", "NS", "ANY"}, strings.ToUpper(arg))
	})
	if i < 0 {
		p.fail("missing host name")
		return
	}
	name := p.args[i]
	p.cause(effect.Resolve, name)
	for j, arg := range p.args {
		server, named := strings.CutPrefix(arg, "@")
		if named || j > i && p.name != "dig" && strings.Contains(arg, ".") {
			p.cause(effect.Connect, server+":53")
		}
	}
	switch address := p.Host.AddressOf(name); {
	case p.name == "host":
		p.printf("%s has address %s\n", name, address)
	case p.name == "nslookup":
		p.printf("Server:\t\t%s\nAddress:\t%[1]s:53\n\nNon-authoritative answer:\nName:\t%s\nAddress: %s\n\n", dockerResolver, name, address)
	case slices.Contains(p.args, "+short"):
		p.println(address)
	default:
		p.printf("\n; <<>> DiG 9.20.11 <<>> %s\n;; global options: +cmd\n;; Got answer:\n\n;; QUESTION SECTION:\n;%[1]s.\t\t\tIN\tA\n\n"+
			";; ANSWER SECTION:\n%[1]s.\t\t300\tIN\tA\t%s\n\n;; Query time: 12 msec\n;; SERVER: %s#53(%[3]s) (UDP)\n\n", name, address, dockerResolver)
	}
}

func runSSH(p *process) {
	o, _ := p.getopt("+p= i= o= l= L= R= D= F= J= N f T t q v n")
	if len(o.operands) == 0 {
		p.failWith(255, "missing destination")
		return
	}
	p.cause(effect.Connect, parseWebAddress(o.operands[0]).server+":"+cmp.Or(o.value("p"), "22"))
}
