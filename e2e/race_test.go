//go:build race

package e2e

// The binary is watched for races whenever its tests are.
var buildFlags = []string{"-race"}
