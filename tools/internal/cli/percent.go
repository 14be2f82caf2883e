package cli

import (
	"fmt"
	"strconv"
	"strings"
)

// Percent returns the value of a flag such as "-margin 5%" as a share of 1.
func Percent(cmd *Command, flag string) (float64, error) {
	text := cmd.String(flag)
	digits, marked := strings.CutSuffix(strings.TrimSpace(text), "%")
	v, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if inRange := v >= 0 && v <= 1e6; err != nil || !inRange {
		return 0, fmt.Errorf("-%s %q: want a percentage, such as 5%%", flag, text)
	}
	if !marked && v > 0 && v < 1 {
		return 0, fmt.Errorf("-%s %s could mean %s%% or %.4g%%; write it with %%", flag, text, digits, v*100)
	}
	return v / 100, nil
}
