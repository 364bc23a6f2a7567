from sklearn.datasets import load_breast_cancer

from swarmdx.workflows.demo_table import demo_table


def test_the_demo_table_is_scikit_learns():
    source = load_breast_cancer(as_frame=True)
    expected = source.data.assign(diagnosis=source.target_names[source.target])
    assert demo_table().to_csv() == expected.to_csv()
