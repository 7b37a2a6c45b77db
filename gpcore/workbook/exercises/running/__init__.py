"""The code that shares a process with a student's. It decides no marks.

The marking sandbox sees this folder and nothing else of gpcore, so imports here are relative.
"""
