"""A PTX interpreter in numpy.

Threads at the same instruction form a group, and each register is an array over the group, so an instruction
costs about the same for one thread as for thousands. Independent launches therefore run together.
"""
