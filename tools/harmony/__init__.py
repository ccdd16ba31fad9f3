"""Labelled music for training and scoring the harmony tracker."""
