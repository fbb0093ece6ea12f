package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"antlion/internal/sim/host"
)

// A networkLink is an interface.
type networkLink struct {
	name                  string
	index, mtu, prefix    int
	mask, mac             string
	address, broadcast    host.Address
	received, transmitted host.Traffic
}

func (l networkLink) loopback() bool { return l.name == "lo" }

// networkLinks returns the interfaces with the given name, or all of them.
func (p *process) networkLinks(name string) []networkLink {
	n := p.Host.System.Network
	links := []networkLink{
		{name: "lo", index: 1, mtu: 65536, prefix: 8, mask: "255.0.0.0", mac: "00:00:00:00:00:00", address: host.Loopback},
		{name: "eth0", index: n.Index, mtu: 1500, prefix: 16, mask: "255.255.0.0", mac: n.Address.MAC(), address: n.Address, broadcast: n.Sibling(255, 255)},
	}
	for i := range links {
		links[i].received, links[i].transmitted = p.Host.Traffic(links[i].name)
	}
	return slices.DeleteFunc(links, func(l networkLink) bool { return name != "" && l.name != name })
}

func trafficSize(t host.Traffic) string {
	size, units := float64(t.Bytes), []string{"B", "KiB", "MiB", "GiB"}
	for ; size >= 1024 && len(units) > 1; units = units[1:] {
		size /= 1024
	}
	return fmt.Sprintf("%d (%.1f %s)", t.Bytes, size, units[0])
}

func runIfconfig(p *process) {
	o, _ := p.getopt("a")
	name := cmp.Or(o.operands...)
	links := p.networkLinks(name)
	if len(links) == 0 {
		p.failBare(1, name+": error fetching interface information: Device not found\n")
	}
	for _, l := range slices.Backward(links) {
		if p.Host.BusyBox {
			p.printBusyBoxInterface(l)
		} else {
			p.printInterface(l)
		}
	}
}

func (p *process) printInterface(l networkLink) {
	if l.loopback() {
		p.printf("lo: flags=73<UP,LOOPBACK,RUNNING>  mtu %d\n        inet %s  netmask %s\n        loop  txqueuelen 1000  (Local Loopback)\n", l.mtu, l.address, l.mask)
	} else {
		p.printf("%s: flags=4163<UP,BROADCAST,RUNNING,MULTICAST>  mtu %d\n", l.name, l.mtu)
		p.printf("        inet %s  netmask %s  broadcast %s\n        ether %s  txqueuelen 0  (Ethernet)\n", l.address, l.mask, l.broadcast, l.mac)
	}
	p.printf("        RX packets %d  bytes %s\n        RX errors 0  dropped 0  overruns 0  frame 0\n", l.received.Packets, trafficSize(l.received))
	p.printf("        TX packets %d  bytes %s\n        TX errors 0  dropped 0 overruns 0  carrier 0  collisions 0\n\n", l.transmitted.Packets, trafficSize(l.transmitted))
}

func (p *process) printBusyBoxInterface(l networkLink) {
	queue := 0
	if l.loopback() {
		queue = 1000
		p.printf("lo        Link encap:Local Loopback  \n          inet addr:%s  Mask:%s\n          UP LOOPBACK RUNNING", l.address, l.mask)
	} else {
		p.printf("%-9s Link encap:Ethernet  HWaddr %s  \n", l.name, strings.ToUpper(l.mac))
		p.printf("          inet addr:%s  Bcast:%s  Mask:%s\n          UP BROADCAST RUNNING MULTICAST", l.address, l.broadcast, l.mask)
	}
	p.printf("  MTU:%d  Metric:1\n          RX packets:%d errors:0 dropped:0 overruns:0 frame:0\n", l.mtu, l.received.Packets)
	p.printf("          TX packets:%d errors:0 dropped:0 overruns:0 carrier:0\n          collisions:0 txqueuelen:%d \n", l.transmitted.Packets, queue)
	p.printf("          RX bytes:%s  TX bytes:%s\n\n", trafficSize(l.received), trafficSize(l.transmitted))
}

func runIP(p *process) {
	words := slices.DeleteFunc(slices.Clone(p.args), func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "" })
	if len(words) == 0 {
		p.failBare(255, "Usage: ip [ OPTIONS ] OBJECT { COMMAND | help }\n")
		return
	}
	n, last := p.Host.System.Network, words[len(words)-1]
	switch object := words[0]; {
	case len(words) > 1 && slices.Contains([]string{"add", "del", "delete", "set", "flush"}, words[1]):
		p.failBare(2, "RTNETLINK answers: Operation not permitted\n")
	case strings.HasPrefix("address", object), strings.HasPrefix("link", object):
		if len(words) < 3 {
			last = ""
		}
		p.printLinks(last, object[0] == 'a')
	case strings.HasPrefix("route", object) && len(words) > 2 && words[1] == "get":
		p.printf("%s via %s dev eth0 src %s uid %d \n    cache \n", last, n.Gateway(), n.Address, p.Host.User.UID)
	case strings.HasPrefix("route", object):
		p.printf("default via %s dev eth0 \n%s/16 dev eth0 proto kernel scope link src %s \n", n.Gateway(), n.Sibling(0, 0), n.Address)
	case strings.HasPrefix("neighbour", object):
		p.printf("%s dev eth0 lladdr %s REACHABLE \n", n.Gateway(), n.Gateway().MAC())
	default:
		p.gap(object)
	}
}

func (p *process) printLinks(name string, addresses bool) {
	links := p.networkLinks(name)
	if len(links) == 0 {
		p.failBare(1, `Device "`+name+"\" does not exist.\n")
	}
	for _, l := range links {
		inet := fmt.Sprintf("inet %s/%d brd %s scope global %s", l.address, l.prefix, l.broadcast, l.name)
		header := fmt.Sprintf("%s@if%d: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu %d qdisc noqueue state UP group default ", l.name, l.index+1, l.mtu)
		hardware := "link/ether " + l.mac + " brd ff:ff:ff:ff:ff:ff link-netnsid 0"
		if l.loopback() {
			inet = fmt.Sprintf("inet %s/%d scope host lo", l.address, l.prefix)
			header = fmt.Sprintf("lo: <LOOPBACK,UP,LOWER_UP> mtu %d qdisc noqueue state UNKNOWN group default qlen 1000", l.mtu)
			hardware = "link/loopback " + l.mac + " brd " + l.mac
		}
		if addresses && slices.Contains(p.args, "-o") {
			p.printf("%d: %s    %s\\       valid_lft forever preferred_lft forever\n", l.index, l.name, inet)
			continue
		}
		if p.printf("%d: %s\n    %s\n", l.index, header, hardware); addresses {
			p.printf("    %s\n       valid_lft forever preferred_lft forever\n", inet)
		}
	}
}

func (p *process) printRouteTable() {
	const row = "%-15s %-15s %-15s %-5s 0      0        0 eth0\n"
	n, anywhere := p.Host.System.Network, host.Address{}
	p.print("Kernel IP routing table\nDestination     Gateway         Genmask         Flags Metric Ref    Use Iface\n")
	p.printf(row, anywhere, n.Gateway(), anywhere, "UG")
	p.printf(row, n.Sibling(0, 0), anywhere, "255.255.0.0", "U")
}

// socketOptions are those that netstat and ss share.
const socketOptions = "a|all l|listening t|tcp u|udp x|unix n|numeric p|programs|processes e|extend r|route H|no-header 4"

// A shownSocket is a socket, and the process that holds it.
type shownSocket struct {
	local, remote string
	listening     bool
	owner         host.Process
}

func (p *process) socketsToShow(o options) (shown []shownSocket) {
	system := p.Host.System
	owner := slices.IndexFunc(system.Processes, func(c host.Process) bool { return c.PID == p.Host.PID })
	if owner < 0 || o.has("u", "x") && !o.has("t") {
		return nil
	}
	for _, s := range system.Sockets {
		row := shownSocket{fmt.Sprintf("%s:%d", s.Local, s.LocalPort), fmt.Sprintf("%s:%d", s.Remote, s.RemotePort), s.RemotePort == 0, system.Processes[owner]}
		if row.listening {
			row.remote = "0.0.0.0:*"
		}
		if o.has("a") || o.has("l") == row.listening {
			shown = append(shown, row)
		}
	}
	return shown
}

func runNetstat(p *process) {
	o, _ := p.getopt(socketOptions)
	scope := "w/o servers"
	switch {
	case o.has("r"):
		p.printRouteTable()
		return
	case o.has("a"):
		scope = "servers and established"
	case o.has("l"):
		scope = "only servers"
	}
	row := func(queues, local, remote, state, program string) {
		if p.printf("%s %-23s %-23s %-11s", queues, local, remote, state); o.has("p") {
			p.printf(" %-20s", program)
		}
		p.print("\n")
	}
	p.printf("Active Internet connections (%s)\n", scope)
	row("Proto Recv-Q Send-Q", "Local Address", "Foreign Address", "State", "PID/Program name")
	for _, s := range p.socketsToShow(o) {
		state := "ESTABLISHED"
		if s.listening {
			state = "LISTEN"
		}
		row("tcp        0      0", s.local, s.remote, state, fmt.Sprintf("%d/%s", s.owner.PID, s.owner.Name))
	}
}

func runSs(p *process) {
	o, _ := p.getopt(socketOptions)
	row := func(protocol, text string) {
		if !o.has("t") || o.has("u") {
			p.printf("%-6s", protocol)
		}
		p.println(text)
	}
	if !o.has("H") {
		row("Netid", "State  Recv-Q Send-Q    Local Address:Port     Peer Address:Port Process")
	}
	for i, s := range p.socketsToShow(o) {
		state, backlog, users := "ESTAB", 0, ""
		if s.listening {
			state, backlog = "LISTEN", 2048
		}
		if o.has("p") {
			users = fmt.Sprintf(`users:(("%s",pid=%d,fd=%d))`, s.owner.Name, s.owner.PID, 6+i)
		}
		row("tcp", fmt.Sprintf("%-6s 0      %-6d %21s %18s    %s", state, backlog, s.local, s.remote, users))
	}
}
