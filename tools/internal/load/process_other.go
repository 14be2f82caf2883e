//go:build !linux

package load

func findProcess(uint16, func() (string, error)) cpuClock { return nil }
