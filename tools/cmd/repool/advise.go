package main

import "github.com/repool/repool/tools/internal/advise"

func init() { jobs = append(jobs, advise.Command) }
