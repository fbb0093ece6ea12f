// Package capture turns what arrives on a decoy port into events.
//
// A [Server] reads each connection itself, so that it keeps the exact bytes and
// sees the requests that net/http would refuse unseen. No web framework takes part in that.
// It hands well-formed requests to a [Decoy], whose http.Handler reaches the request's
// [Exchange] to name submitted code and to set the reply's headers. A [Recorder] then
// locates, classifies and commits the [Event]. Only after that does the reply leave.
//
// The classifier is the caller's to give, in [RecorderConfig]. For one with Antlion's
// own, which runs in worker processes, use the RecorderConfig method of an emulators.Install.
package capture
