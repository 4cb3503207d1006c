"""The .fis file of MATLAB's and Octave's fuzzy toolboxes."""
