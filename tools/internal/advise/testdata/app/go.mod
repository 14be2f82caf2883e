module app

go 1.25

require example.com/squeeze v1.0.0
