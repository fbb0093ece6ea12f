package worker

import (
	"cmp"
	"errors"
	"strings"

	"antlion/capture"
	"antlion/internal/text/inert"
)

// maxDetail bounds what is kept of a worker's last words.
const maxDetail = 200

// A Cause is what ended a worker.
type Cause string

// The causes. The last two say nothing against the job.
const (
	CauseTime   Cause = "time"
	CauseMemory Cause = "memory"
	CauseStack  Cause = "stack"
	CauseCrash  Cause = "crash"
	CauseAnswer Cause = "bad-answer"
	CauseStall  Cause = "stall"  // it stood still, as on a machine that is paused or overloaded
	CauseKilled Cause = "killed" // by another program, or the kernel
)

var causes = []Cause{CauseTime, CauseMemory, CauseStack, CauseCrash, CauseAnswer, CauseStall, CauseKilled}

// A Loss is the end of a worker.
type Loss struct {
	Cause Cause
	// Detail is a line of what the worker said, safe to show.
	Detail string
}

func (l *Loss) Error() string {
	return strings.TrimSuffix("the worker was lost ("+string(l.Cause)+"): "+l.Detail, ": ")
}

// Blamed reports whether the job's input was the cause, so that it would end the next worker too.
func (l *Loss) Blamed() bool { return l.Cause != CauseStall && l.Cause != CauseKilled }

// lossOf reads the report on a worker that ended by itself.
func lossOf(said, status string) *Loss {
	line, _, _ := strings.Cut(cmp.Or(said, status), "\n")
	l := &Loss{CauseCrash, inert.Line(inert.Clip(line, maxDetail))}
	switch {
	case said == "" && (status == "" || status == "signal: killed"), strings.HasPrefix(line, "SIGQUIT"):
		l.Cause = CauseKilled
	case strings.Contains(line, "stack exceeds"):
		l.Cause = CauseStack
	case strings.Contains(line, "out of memory"), strings.Contains(line, "cannot allocate"):
		l.Cause = CauseMemory
	}
	return l
}

// FaultOf names, for an event, the error of a job. To the visitor, all but a crash is a timeout.
func FaultOf(err error) capture.Fault {
	switch loss, lost := errors.AsType[*Loss](err); {
	case !lost:
		return capture.FaultShed
	case loss.Cause == CauseTime || loss.Cause == CauseStall:
		return capture.FaultWorkerTimeout
	}
	return capture.FaultWorkerCrash
}

// Crashed reports whether a visitor should see a job's error as the product's crash, rather than its timeout.
func Crashed(err error) bool { return FaultOf(err) == capture.FaultWorkerCrash }

// Blamed reports whether err is a [Loss] that the job's input caused.
func Blamed(err error) bool {
	loss, lost := errors.AsType[*Loss](err)
	return lost && loss.Blamed()
}

// Finding marks an event whose text ended a worker. No harmless request does that.
var Finding = capture.Finding{Name: "worker-killer", Severity: capture.SeverityHigh}
