package main

import "github.com/repool/repool/tools/internal/load"

func init() { jobs = append(jobs, load.Command) }
