"""LP and MPS files. HiGHS reads them, once what it does not know has been set aside."""
