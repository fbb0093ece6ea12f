// Package sim is the make-believe machine that payloads run on. Nothing in it or
// below it does I/O, and a test holds every import against a list.
package sim
