package main

import "github.com/repool/repool/tools/internal/bench"

func init() { jobs = append(jobs, bench.Command) }
