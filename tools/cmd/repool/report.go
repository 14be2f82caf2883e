package main

import "github.com/repool/repool/tools/internal/report"

func init() { jobs = append(jobs, report.Command) }
