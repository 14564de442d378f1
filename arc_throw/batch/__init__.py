"""The command line: shot lists in, baked and rendered shots out.

Only `worker` opens .blend files. It runs in child processes, so a crash of Blender fails one task
and not the whole run.
"""
