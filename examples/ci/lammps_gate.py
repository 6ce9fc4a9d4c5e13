"""A ReFrame test that holds a real lmp to a reference, with mdsync check.

    reframe -c lammps_gate.py -S lmp=/path/to/lmp -r

With no reference, the numbers are held to mdsync's own run of the input. Keep that job's log.lammps,
from ReFrame's output folder, and name it with -S trusted_log=/path/to/log.lammps to hold the speed too.
"""

import os
import shlex

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import performance_function, run_before, sanity_function, variable


@rfm.simple_test
class LammpsGate(rfm.RunOnlyRegressionTest):
    lmp = variable(str, value="lmp")
    mdsync = variable(str, value="mdsync")
    # ReFrame has a variable called reference already.
    trusted_log = variable(str, value="")
    slowdown = variable(float, value=1.5)
    cells = variable(int, value=20)

    valid_systems = ["*"]
    valid_prog_environs = ["*"]
    sourcesdir = "case"
    keep_files = ["log.lammps", "found.json", "found.xml"]

    @run_before("run")
    def set_commands(self) -> None:
        self.executable = shlex.quote(self.lmp)
        self.executable_opts = ["-in", "in.lmp", "-var", "cells", str(self.cells)]
        check = [self.mdsync, "check", "--tol", "1e-6", "--json", "found.json", "--junit", "found.xml"]
        if self.trusted_log:
            commands = [check + [os.path.abspath(self.trusted_log), "log.lammps", "--slowdown", str(self.slowdown)]]
        else:
            run = [self.mdsync, "run", "in.lmp", "--var", f"cells={self.cells}", "--precision", "double"]
            commands = [run + ["--device", "cpu", "--json", "own.json"], check + ["own.json", "log.lammps"]]
        self.postrun_cmds = [shlex.join(command) for command in commands] + ['echo "check ended with status $?"']

    @sanity_function
    def check_passes(self) -> object:
        return sn.assert_found(
            r"^check ended with status 0$", self.stdout, msg="mdsync check failed: see the job's standard error"
        )

    @performance_function("s")
    def loop_time(self) -> object:
        return sn.extractsingle(r"^Loop time of (\S+)", "log.lammps", 1, float)
